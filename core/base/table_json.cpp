#include <fmt/format.h>
#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/table_rows.hpp"

namespace llmx::table_rows {
namespace {

void set_cell(Table& table, std::size_t row, const std::string& name, const Json& value, const std::string& source) {
  if (value.empty()) return;  // null, or a list of nothing
  // Objects whose fields differ from row to row must not use up the columns.
  const auto has_room = [&](const auto& item) {
    return table.columns.size() + value.size() <= kMostTableColumns / 2 ||
           table.has(column_name(name + '.' + item.first));
  };
  if (value.is_object() && std::ranges::all_of(value.get_ref<const Json::object_t&>(), has_room)) {
    for (const auto& item : value.items()) set_cell(table, row, name + '.' + item.key(), item.value(), source);
    return;
  }
  table.set(row, column_name(name), value.is_string() ? value.get<std::string>() : value.dump());
  check_width(table.columns.size(), source);
}

/// A list's cells get the columns "0", "1" and so on.
void add_object(Table& table, const Json& object, int line, const std::string& source) {
  if (!object.is_structured()) {
    throw Error("{}, {}: expected an object, such as {{\"prompt\": \"…\", \"answer\": \"…\"}}.", source,
                line > 0 ? fmt::format("line {}", line) : fmt::format("row {}", table.rows.size() + 1));
  }
  add_row(table, {}, line, source);
  for (const auto& item : object.items()) set_cell(table, table.rows.size() - 1, item.key(), item.value(), source);
}

/// Puts pandas' row labels in order: "9" before "10".
struct ShorterFirst {
  bool operator()(const std::string& a, const std::string& b) const {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  }
};

/// A list of objects, or an object of them.
Table from_rows(const Json& rows, const std::string& source) {
  std::map<std::string, const Json*, ShorterFirst> in_order;
  for (const auto& item : rows.items()) in_order[item.key()] = &item.value();
  Table table;
  for (const auto& [label, row] : in_order) add_object(table, *row, 0, source);
  return table;
}

/// Each column is a list of cells, or an object of them.
Table from_columns(const Json& columns, const std::string& source) {
  std::map<std::string, std::size_t, ShorterFirst> rows;
  for (const Json& column : columns) {
    for (const auto& cell : column.items()) rows[cell.key()] = 0;
  }
  Table table;
  for (auto& [label, row] : rows) {
    row = table.rows.size();
    add_row(table, {}, 0, source);
  }
  for (const auto& column : columns.items()) {
    for (const auto& cell : column.value().items())
      set_cell(table, rows.at(cell.key()), column.key(), cell.value(), source);
  }
  return table;
}

/// {"columns": […], "data": [[…], …]}
Table from_names_and_data(const Json& names, const Json& data, const std::string& source) {
  Table table;
  for (const Json& row : data) {
    if (!row.is_array() || row.size() != names.size())
      throw Error("{}, row {}: expected a list with a value for each of the {} columns.", source, table.rows.size() + 1,
                  names.size());
    add_row(table, {}, 0, source);
    for (std::size_t at = 0; at < names.size(); ++at) {
      const std::string name = names[at].is_string() ? names[at].get<std::string>() : names[at].dump();
      set_cell(table, table.rows.size() - 1, name, row[at], source);
    }
  }
  return table;
}

Table from_object(const Json& object, const std::string& source, const std::vector<std::string>& keys, bool is_lines) {
  const Json* key_column = nullptr;
  const Json* longest_list = nullptr;  // of objects
  for (const auto& item : object.items()) {
    const Json& value = item.value();
    if (std::ranges::count(keys, column_name(item.key())) > 0) key_column = &value;
    const bool lists_objects = value.is_array() && !value.empty() && value[0].is_object();
    if (lists_objects && (longest_list == nullptr || value.size() > longest_list->size())) longest_list = &value;
  }
  // A file of columns or of rows has no plain values beside its prompts.
  const bool has_plain_values = !std::ranges::all_of(object, &Json::is_structured);
  const bool is_conversation =
      key_column == longest_list && key_column != nullptr && key_column->front().contains("role");
  const bool is_one_row =
      is_conversation || (has_plain_values && (key_column != nullptr || (is_lines && !object.contains("data"))));
  if (!is_one_row && !object.empty()) {
    if (longest_list != nullptr) return from_rows(*longest_list, source);
    if (object.contains("columns") && object["columns"].is_array() && object.contains("data"))
      return from_names_and_data(object["columns"], object["data"], source);
    if (!has_plain_values) {
      const bool is_numbered = object.begin().key().find_first_not_of("0123456789") == std::string::npos;
      const bool rows_have_key =
          std::ranges::any_of(keys, [&](const auto& key) { return object.front().contains(key); });
      return key_column == nullptr && (is_numbered || rows_have_key) ? from_rows(object, source)
                                                                     : from_columns(object, source);
    }
  }
  return from_rows(Json::array({object}), source);
}

/// Empty for a line that holds no row.
std::string object_on(std::string_view line) {
  std::string object = trimmed(line);
  if (object.ends_with(',')) object.pop_back();
  return is_remark(object) ? "" : object;
}

Table from_lines(std::string_view text, const std::string& source) {
  Table table;
  int line = 1;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1, ++line) {
    end = std::min(text.size(), text.find('\n', start));
    if (const std::string object = object_on(text.substr(start, end - start)); !object.empty())
      add_object(table, parse_json(object, fmt::format("{}, line {}", source, line)), line, source);
  }
  return table;
}

std::string_view without_opening_remarks(std::string_view text) {
  while (is_remark(text) && text.find('\n') != std::string_view::npos) text.remove_prefix(text.find('\n') + 1);
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t\n")));
}

}  // namespace

bool looks_like_json(std::string_view text) {
  text = without_opening_remarks(text);
  const std::size_t first = text.find_first_not_of(" \t\n[");
  return first != std::string_view::npos && (text[first] == '{' || (text[first] == '"' && text.starts_with('[')));
}

Table parse_json_table(std::string_view text, const std::string& source, const std::vector<std::string>& keys) {
  const std::string json = with_python_numbers_replaced(text);
  const std::string body = trimmed(without_opening_remarks(json));
  const std::size_t line_end = body.find('\n');
  const std::string first = object_on(body.substr(0, line_end));
  const bool opens_with_row = Json::accept(first, /*ignore_comments=*/true);
  if (opens_with_row && line_end != std::string::npos && (first.starts_with('{') || first.starts_with("[\"")))
    return from_lines(json, source);
  const Json whole = parse_json(opens_with_row && first.starts_with('{') ? first : body, source);
  if (whole.is_array()) return from_rows(whole, source);
  // A key such as "fact.template" lies in a row, however its other fields look.
  const auto is_in_whole = [&](const std::string& key) {
    return key.find('.') != std::string::npos && whole.contains(key.substr(0, key.find('.')));
  };
  if (std::ranges::any_of(keys, is_in_whole)) return from_rows(Json::array({whole}), source);
  return from_object(whole, source, keys, opens_with_row && extension_of(source) == "jsonl");
}

}  // namespace llmx::table_rows
