#include "core/lab/prompts/cells.hpp"

#include <charconv>
#include "core/base/json.hpp"
#include "core/base/table.hpp"
#include "core/base/utf8.hpp"
#include "core/text/regex.hpp"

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

/// Anything but an array if the cell is no list.
Json list_in(const std::string& cell) {
  const std::string text = trimmed(cell);
  if (!text.starts_with('[') || !text.ends_with(']')) return {};
  return Json::parse(with_double_quotes(text), nullptr, /*allow_exceptions=*/false);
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
  const Json list = list_in(cell);
  if (!list.is_array() || list.empty() || (list.size() == 1 && list[0].is_number() && !holds_ids)) return {cell};
  std::vector<std::string> members;
  for (const Json& member : list) {
    if (!member.is_string() && !member.is_number()) return {cell};
    members.push_back(member.is_string() ? member.get<std::string>() : member.dump());
  }
  return members;
}

bool holds_turns(const std::string& cell) {
  const Json list = list_in(cell);
  return list.is_array() && !list.empty() && list[0].is_object();
}

Conversation turns_of(const std::string& cell) { return read_conversation(list_in(cell)); }

bool holds_texts(const std::string& cell) {
  const Json list = list_in(cell);
  return list.is_array() && !list.empty() && list[0].is_string();
}

bool may_be_several(const std::string& cell, const std::string& counterpart) {
  if (cell.find_first_of(";|,") == std::string::npos || members_of(cell)[0] != cell) return false;
  if (!Regex(R"(\w\W{0,2}(?<!<)[;|](?!>)\W{0,2}\w)").find_all(cell).empty()) return true;
  return !counterpart.empty() && counterpart.find(',') == std::string::npos &&
         !Regex(R"(\A\p{L}+(?:, ?\p{L}+)+\z)").find_all(trimmed(cell)).empty();
}

}  // namespace llmx::lab
