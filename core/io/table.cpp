#include "core/io/table.hpp"

#include <fmt/format.h>
#include "core/error.hpp"
#include "core/io/json.hpp"
#include "core/io/matrix_file.hpp"
#include "core/text/utf8.hpp"

namespace llmx {
namespace {

using Row = std::vector<std::string>;

/// Undoes what csv_text does for spreadsheets.
std::string unguarded(std::string cell) {
  const std::size_t first = cell.find_first_not_of(" \t\r\n", 1);
  if (cell.starts_with('\'') && first != std::string::npos &&
      std::string_view("=+-@").find(cell[first]) != std::string_view::npos)
    cell.erase(0, 1);
  return cell;
}

class RowReader {
 public:
  RowReader(std::string_view text, char separator, int line, std::string source)
      : rest_(text), separator_(separator), line_(line), source_(std::move(source)) {}

  bool at_end() const { return rest_.empty(); }
  int line() const { return line_; }

  Row next() {
    Row row;
    for (bool more = true; more;) {
      row.push_back(unguarded(next_cell()));
      more = rest_.starts_with(separator_);
      if (!rest_.empty()) rest_.remove_prefix(1);
    }
    ++line_;
    while (!row.empty() && trimmed(row.back()).empty()) row.pop_back();
    return row;
  }

 private:
  std::size_t cell_end(std::size_t from) const {
    return std::min(rest_.size(), rest_.find_first_of(std::string{separator_, '\n'}, from));
  }

  std::string next_cell() {
    const std::size_t open = rest_.find_first_not_of(' ');
    if (open != std::string_view::npos && rest_[open] == '"') {
      std::string cell;
      std::size_t at = open + 1;
      for (; at < rest_.size() && (rest_[at] != '"' || rest_.substr(at, 2) == "\"\""); at += rest_[at] == '"' ? 2 : 1)
        cell += rest_[at];
      if (at < rest_.size() && trimmed(rest_.substr(at + 1, cell_end(at) - at - 1)).empty()) {
        line_ += static_cast<int>(std::ranges::count(cell, '\n'));
        rest_.remove_prefix(cell_end(at));
        return cell;
      }
      // Text that merely starts with a quotation is taken as it stands, if its quotes pair up on its own line.
      if (at >= rest_.size() || cell.find('\n') != std::string::npos)
        throw Error(
            "{}, line {}: a cell opens with a quote that is never closed. Close it, and double any quote inside.",
            source_, line_);
    }
    const std::string_view cell = rest_.substr(0, cell_end(0));
    rest_.remove_prefix(cell.size());
    return trimmed(cell);
  }

  std::string_view rest_;
  char separator_;
  int line_;
  std::string source_;
};

/// A comment, or the fence of a block of Markdown.
bool is_remark(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

std::string column_name(std::string_view cell) { return utf8::to_lower(trimmed(cell)); }

void add_row(Table& table, Row row, int line, const std::string& source) {
  if (table.rows.size() == kMostTableRows) throw Error("{} has more than {} rows. Split it.", source, kMostTableRows);
  row.resize(table.columns.size());
  table.rows.push_back(std::move(row));
  table.lines.push_back(line);
}

void check_width(std::size_t columns, const std::string& source) {
  if (columns > kMostTableColumns)
    throw Error("{} has more than {} columns. Leave out those that are not needed.", source, kMostTableColumns);
}

Table read_rows(RowReader& reader, const Row& header, const std::string& source) {
  Table table;
  check_width(header.size(), source);
  std::ranges::transform(header, std::back_inserter(table.columns), column_name);
  for (const std::string& column : table.columns) {
    if (!column.empty() && std::ranges::count(table.columns, column) > 1)
      throw Error("{} has two columns called \"{:.60}\". Rename one.", source, column);
  }
  while (!reader.at_end()) {
    const int line = reader.line();
    Row row = reader.next();
    const bool is_comment = row.size() == 1 && header.size() > 1 && is_remark(row[0]);
    if (row.empty() || is_comment || row == header) continue;
    if (row.size() > header.size())
      throw Error(
          "{}, line {}: the row has {} cells and the header {}. Put quotes around text that holds the separator.",
          source, line, row.size(), header.size());
    add_row(table, std::move(row), line, source);
  }
  return table;
}

void add_object(Table& table, const Json& object, int line, const std::string& source) {
  if (!object.is_object())
    throw Error("{}, line {}: expected an object, such as {{\"prompt\": \"…\", \"answer\": \"…\"}}.", source, line);
  add_row(table, {}, line, source);
  for (const auto& item : object.items()) {
    if (item.value().is_primitive() && !item.value().is_null())
      table.set(table.rows.size() - 1, column_name(item.key()),
                item.value().is_string() ? item.value().get<std::string>() : item.value().dump());
    check_width(table.columns.size(), source);
  }
}

/// One object a line, or a list of them.
Table parse_objects(std::string_view text, const std::string& source) {
  Table table;
  if (text[text.find_first_not_of(" \t\n")] == '[') {
    for (const Json& object : parse_json(text, source))
      add_object(table, object, static_cast<int>(table.rows.size()) + 1, source);
    table.lines.clear();
    return table;
  }
  int line = 1;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1, ++line) {
    end = std::min(text.size(), text.find('\n', start));
    std::string object = trimmed(text.substr(start, end - start));
    if (object.ends_with(',')) object.pop_back();
    if (!object.empty() && !is_remark(object))
      add_object(table, parse_json(object, fmt::format("{}, line {}", source, line)), line, source);
  }
  return table;
}

bool looks_like_json(std::string_view text) {
  while (is_remark(text) && text.find('\n') != std::string_view::npos) text.remove_prefix(text.find('\n') + 1);
  const std::size_t first = text.find_first_not_of(" \t\n[");
  return first != std::string_view::npos && text[first] == '{';
}

}  // namespace

std::string trimmed(std::string_view text) {
  for (std::size_t before = text.size() + 1; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\n", "\r", "\u00A0", "\u202F", "\u200B", "\uFEFF"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return std::string(text);
}

bool Table::has(std::string_view column) const { return std::ranges::count(columns, column) > 0; }

std::string Table::cell(std::size_t row, std::string_view column) const {
  return has(column) ? rows[row][std::ranges::find(columns, column) - columns.begin()] : "";
}

void Table::set(std::size_t row, const std::string& column, std::string text) {
  if (!has(column)) {
    columns.push_back(column);
    for (Row& each : rows) each.emplace_back();
  }
  rows[row][std::ranges::find(columns, column) - columns.begin()] = std::move(text);
}

std::string Table::place_of(std::size_t row) const {
  return row < lines.size() ? fmt::format("row {} (line {})", row + 1, lines[row]) : fmt::format("row {}", row + 1);
}

Table parse_table(std::string_view text, const std::string& source, const std::string& key) {
  constexpr int kLinesSearched = 100;
  Table objects = looks_like_json(text) ? parse_objects(text, source) : Table();
  if (objects.has(key)) return objects;
  for (int line = 1; line <= kLinesSearched && !text.empty() && objects.rows.empty(); ++line) {
    const std::string_view first = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), first.size() + 1));
    Row best;
    char best_separator = ',';
    for (const char separator : {',', '\t', ';', '|'}) {
      if (std::ranges::count(first, '"') % 2 != 0) break;
      const Row header = RowReader(first, separator, line, source).next();
      const bool names_key =
          std::ranges::any_of(header, [&](const std::string& cell) { return column_name(cell) == key; });
      if (!names_key || header.size() <= best.size()) continue;
      best = header;
      best_separator = separator;
    }
    // A single column has no separator, so its text may hold commas.
    RowReader reader(text,
                     best.size() == 1 && first.find_first_of(",;|") == std::string_view::npos ? '\t' : best_separator,
                     line + 1, source);
    if (!best.empty()) return read_rows(reader, best, source);
  }
  throw Error("{} has no column \"{}\". Name the columns in a first row, and save it as CSV, TSV or JSON Lines.",
              source, key);
}

std::vector<Row> parse_pasted_cells(std::string_view text) {
  std::vector<Row> rows;
  for (RowReader reader(text, '\t', 1, "The pasted text"); !reader.at_end();) {
    if (Row row = reader.next(); !row.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

std::string table_csv(const Table& table) {
  std::string csv = "\xEF\xBB\xBF";
  const auto add = [&](const Row& row) {
    for (const std::string& cell : row) csv += csv_text(cell) + (&cell == &row.back() ? '\n' : ',');
  };
  add(table.columns);
  std::ranges::for_each(table.rows, add);
  return csv;
}

}  // namespace llmx
