#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// *bold*, ~italic~, `code`, _{subscript}, ^{superscript} and [words](term). A backslash makes the next character
/// plain. Only formula_markup() makes a formula.
namespace llmx {

enum class Script : std::uint8_t { normal, sub, super };

struct Span {
  enum class Formula : std::uint8_t { none, in_line, displayed };

  std::string text;
  bool bold = false, italic = false, code = false;
  Script script = Script::normal;
  std::string term;
  Formula formula = Formula::none;  // `text` is then its source
};

struct ParsedMarkup {
  std::vector<Span> spans;
  std::string mistake;  // the first, if any; the spans are still usable
};

ParsedMarkup parse_markup(std::string_view markup);

/// Markup that shows exactly this text. Everything that comes from a user or a model goes through it.
std::string literal(std::string_view text);
/// The same, in curly quotes.
std::string in_quotes(std::string_view text);
/// For one line of TeX that parse_formula() accepts.
std::string formula_markup(std::string_view tex, bool is_displayed);

/// Plain text, cut after that many bytes, with an ellipsis.
std::string excerpt(std::string_view text, std::size_t bytes);
/// The words alone, with each formula as it reads on one line.
std::string plain_text(std::string_view markup);

/// Plain text, to stand between the tags of XML or HTML.
std::string xml_text(std::string_view text);

/// With a true minus sign.
std::string number(double value, int decimals = 2);
/// Two or three significant digits.
std::string short_number(double value);
/// 1,234,567
std::string grouped(std::int64_t count);
/// "1 prompt", or "2,000 prompts"
std::string percent(double share);
std::string counted(std::int64_t count, std::string_view noun);
/// 1.2 M
std::string big_number(double count);
/// "3 s", "about 12 min"
std::string duration(double seconds);

}  // namespace llmx
