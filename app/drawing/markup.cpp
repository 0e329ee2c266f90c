#include "app/drawing/markup.hpp"

#include <cmath>

#include "app/drawing/formulas/formula.hpp"

namespace llmx {
namespace {

// A formula's markers start with a byte that no valid text has, so that a lesson's file cannot hold one by chance.
constexpr std::string_view kFormulaInLine = "\xFF{", kFormulaDisplayed = "\xFF[";

class Parser {
 public:
  explicit Parser(std::string_view markup) : rest_(markup) {}

  ParsedMarkup parse() {
    while (!rest_.empty()) step();
    flush();
    if (style_.bold) complain("a * that is never closed");
    if (style_.italic) complain("a ~ that is never closed");
    if (style_.code) complain("a ` that is never closed");
    if (style_.script != Script::normal) complain("a { that is never closed");
    if (term_start_ != kNoTerm) complain("a [ that is never closed");
    return std::move(result_);
  }

 private:
  static constexpr std::size_t kNoTerm = std::string::npos;

  bool take(std::string_view marker) {
    if (!rest_.starts_with(marker)) return false;
    flush();
    rest_.remove_prefix(marker.size());
    return true;
  }

  void step() {
    if (rest_.size() > 1 && rest_.front() == '\\') {
      rest_.remove_prefix(1);
      keep_character();
    } else if (take("`")) {
      style_.code = !style_.code;
    } else if (style_.code || !take_marker()) {
      keep_character();
    }
  }

  bool take_marker() {
    if (take(kFormulaInLine)) {
      style_.formula = Span::Formula::in_line;
    } else if (take(kFormulaDisplayed)) {
      style_.formula = Span::Formula::displayed;
    } else if (style_.formula != Span::Formula::none && take("}")) {
      style_.formula = Span::Formula::none;
    } else if (take("*")) {
      style_.bold = !style_.bold;
    } else if (take("~")) {
      style_.italic = !style_.italic;
    } else if (take("_{")) {
      style_.script = Script::sub;
    } else if (take("^{")) {
      style_.script = Script::super;
    } else if (style_.script != Script::normal && take("}")) {
      style_.script = Script::normal;
    } else if (take("[")) {
      term_start_ = result_.spans.size();
    } else if (term_start_ != kNoTerm && take("](")) {
      end_term();
    } else {
      return false;
    }
    return true;
  }

  void end_term() {
    const std::string_view term = rest_.substr(0, rest_.find(')'));
    if (term.size() == rest_.size()) complain("a ( that is never closed");
    for (std::size_t i = term_start_; i < result_.spans.size(); ++i) result_.spans[i].term = term;
    rest_.remove_prefix(std::min(rest_.size(), term.size() + 1));
    term_start_ = kNoTerm;
  }

  void keep_character() {
    style_.text += rest_.front();
    rest_.remove_prefix(1);
  }

  void flush() {
    if (!style_.text.empty()) result_.spans.push_back(style_);
    style_.text.clear();
  }

  void complain(const char* mistake) {
    if (result_.mistake.empty()) result_.mistake = mistake;
  }

  std::string_view rest_;
  Span style_;
  std::size_t term_start_ = kNoTerm;
  ParsedMarkup result_;
};

}  // namespace

ParsedMarkup parse_markup(std::string_view markup) { return Parser(markup).parse(); }

std::string literal(std::string_view text) {
  std::string markup;
  for (const char c : text) {
    if (std::string_view("\\*~`_^[]{}$\xFF").find(c) != std::string_view::npos) markup += '\\';
    markup += c;
  }
  return markup;
}

std::string in_quotes(std::string_view text) { return "“" + literal(text) + "”"; }

std::string formula_markup(std::string_view tex, bool is_displayed) {
  return std::string(is_displayed ? kFormulaDisplayed : kFormulaInLine) + literal(tex) + "}";
}

std::string excerpt(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

std::string plain_text(std::string_view markup) {
  std::string text;
  for (const Span& span : parse_markup(markup).spans)
    text += span.formula == Span::Formula::none ? span.text : readable_formula(parse_formula(span.text));
  return text;
}

std::string xml_text(std::string_view text) {
  std::string xml;
  for (const char c : text) xml += c == '&' ? "&amp;" : (c == '<' ? "&lt;" : (c == '>' ? "&gt;" : std::string(1, c)));
  return xml;
}

std::string number(double value, int decimals) {
  if (std::isinf(value)) return value < 0 ? "−∞" : "∞";
  const std::string digits = fmt::format("{:.{}f}", std::abs(value), decimals);
  return value < 0 && digits.find_first_not_of("0.") != std::string::npos ? "−" + digits : digits;
}

std::string short_number(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  if (std::isinf(size)) return number(value);
  const int power = static_cast<int>(std::floor(std::log10(size)));
  if (power < -3 || power > 4)
    return fmt::format("{}·10^{{{}}}", number(value / std::pow(10, power), 1), number(power, 0));
  std::string text = number(value, std::max(0, 1 - power));
  if (text.find('.') != std::string::npos && text.ends_with('0')) text.pop_back();
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string grouped(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string percent(double share) { return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0995 ? 1 : 0); }

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string big_number(double count) {
  if (count >= 1e9) return fmt::format("{:.1f} G", count / 1e9);
  if (count >= 1e6) return fmt::format("{:.1f} M", count / 1e6);
  return grouped(std::llround(count));
}

std::string duration(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", std::max(1.0, seconds));
  if (seconds < 5400) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace llmx
