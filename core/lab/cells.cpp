#include "core/lab/cells.hpp"

#include <charconv>
#include "core/base/json.hpp"
#include "core/base/table.hpp"

namespace llmx::lab {
namespace {

/// pandas writes a list into a CSV cell as Python prints it, mostly with single quotes.
std::string with_double_quotes(std::string_view list) {
  std::string json;
  char quote = 0;  // that opened the text we are in
  for (std::size_t at = 0; at < list.size(); ++at) {
    const char c = list[at];
    if (c == '\\' && at + 1 < list.size()) {
      const char escaped = list[++at];
      if (escaped != '\'') json += '\\';
      json += escaped == 'x' ? "u00" : std::string(1, escaped);
    } else if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) {
      quote = quote == 0 ? c : '\0';
      json += '"';
    } else {
      json += c == '"' ? "\\\"" : std::string(1, c);
    }
  }
  return json;
}

}  // namespace

std::optional<Index> whole_number(const std::string& text) {
  Index value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && (end == text.data() + text.size() || std::string_view(end) == ".0")
             ? std::optional(value)
             : std::nullopt;
}

std::vector<std::string> members_of(const std::string& cell, bool holds_ids) {
  const std::string text = trimmed(cell);
  if (!text.starts_with('[') || !text.ends_with(']')) return {cell};
  const Json list = Json::parse(with_double_quotes(text), nullptr, /*allow_exceptions=*/false);
  if (!list.is_array() || list.empty() || (list.size() == 1 && list[0].is_number() && !holds_ids)) return {cell};
  std::vector<std::string> members;
  for (const Json& member : list) {
    if (!member.is_string() && !member.is_number()) return {cell};
    members.push_back(member.is_string() ? member.get<std::string>() : member.dump());
  }
  return members;
}

}  // namespace llmx::lab
