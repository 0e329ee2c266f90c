#pragma once

#include "core/base/table.hpp"

/// What the readers of CSV and of JSON share.
namespace llmx::table_rows {

/// A comment, or the fence of a block of Markdown.
bool is_remark(std::string_view line);
std::string column_name(std::string_view cell);
void check_width(std::size_t columns, const std::string& source);
/// `line` is 0 where rows have no line of their own.
void add_row(Table& table, std::vector<std::string> row, int line, const std::string& source);

bool looks_like_json(std::string_view text);
/// JSON Lines; a list of rows, alone or inside an object; or any form that pandas writes with the columns' names.
Table parse_json_table(std::string_view text, const std::string& source, const std::vector<std::string>& keys);

}  // namespace llmx::table_rows
