#include "app/drawing/formula.hpp"

#include <algorithm>
#include <map>

#include <utility>
#include "app/drawing/markup.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

constexpr int kDeepestFormula = 16;

bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Empty for a name that is no symbol.
std::string_view symbol_named(std::string_view name) {
  const std::map<std::string_view, std::string_view> symbols = {
      {"alpha", "α"}, {"beta", "β"},   {"gamma", "γ"}, {"delta", "δ"},    {"epsilon", "ε"}, {"eta", "η"},
      {"theta", "θ"}, {"lambda", "λ"}, {"mu", "μ"},    {"pi", "π"},       {"rho", "ρ"},     {"sigma", "σ"},
      {"tau", "τ"},   {"phi", "φ"},    {"omega", "ω"}, {"Delta", "Δ"},    {"Sigma", "Σ"},   {"sum", "Σ"},
      {"prod", "Π"},  {"cdot", "·"},   {"times", "×"}, {"approx", "≈"},   {"le", "≤"},      {"leq", "≤"},
      {"ge", "≥"},    {"geq", "≥"},    {"ne", "≠"},    {"neq", "≠"},      {"pm", "±"},      {"to", "→"},
      {"in", "∈"},    {"infty", "∞"},  {"nabla", "∇"}, {"partial", "∂"},  {"top", "T"},     {"dots", "…"},
      {"ldots", "…"}, {"cdots", "⋯"},  {"log", "log"}, {"exp", "exp"},    {"max", "max"},   {"min", "min"},
      {"sin", "sin"}, {"cos", "cos"},  {"odot", "⊙"},  {"quad", "\u2003"}};
  const auto found = symbols.find(name);
  return found == symbols.end() ? "" : found->second;
}

class FormulaReader {
 public:
  explicit FormulaReader(std::string_view formula) : rest_(formula) {}

  std::string read_all() {
    std::string markup;
    while (!rest_.empty()) markup += read_item({});
    return markup;
  }

 private:
  struct Setting {
    int depth = 0;
    bool in_script = false, is_upright = false;
  };

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_letters() { return take(std::ranges::find_if_not(rest_, is_ascii_letter) - rest_.begin()); }

  /// A word such as softmax stands upright. Symbols such as QK are italic.
  static std::string letters(std::string_view word, const Setting& setting) {
    const auto small = std::ranges::count_if(word, [](char c) { return c >= 'a'; });
    return setting.is_upright || small >= 3 ? std::string(word) : fmt::format("~{}~", word);
  }

  std::string read_item(Setting setting) {
    if (rest_.empty()) return "";
    if (is_ascii_letter(rest_[0])) return letters(take_letters(), setting);
    const std::string_view sign = take(utf8::first_grapheme(rest_));
    if (++setting.depth > kDeepestFormula) return literal(sign);
    if (sign == "\\") return read_command(setting);
    if (sign == "{") return read_group(setting);
    if (sign == "_" || sign == "^") {
      // Markup has one level of scripts, so a deeper one keeps its sign.
      if (std::exchange(setting.in_script, true)) return literal(sign) + read_argument(setting);
      return fmt::format("{}{{{}}}", sign, read_argument(setting));
    }
    return sign == "-" && !setting.is_upright ? "−" : literal(sign);
  }

  std::string read_group(const Setting& setting) {
    std::string markup;
    while (!rest_.empty() && rest_[0] != '}') markup += read_item(setting);
    take(1);
    return markup;
  }

  std::string read_argument(const Setting& setting) {
    return !rest_.empty() && is_ascii_letter(rest_[0]) ? letters(take(1), setting) : read_item(setting);
  }

  /// A root or a fraction stands on one line, so a part with several terms gets brackets.
  std::string read_operand(const Setting& setting, std::string_view separators) {
    const std::string markup = read_argument(setting);
    const std::string text = plain_text(markup);
    return text.find_first_of(separators) != std::string::npos || text.find("−") != std::string::npos
               ? "(" + markup + ")"
               : markup;
  }

  std::string read_command(Setting setting) {
    const std::string_view name = take_letters();
    if (name.empty()) {
      const std::string_view sign = rest_.empty() ? "\\" : take(utf8::first_grapheme(rest_));
      return sign == "," || sign == ";" ? " " : literal(sign);
    }
    if (name == "left" || name == "right") return "";
    if (name == "sqrt") return "√" + read_operand(setting, "+/ ");
    if (name == "frac") {
      const std::string above = read_operand(setting, "+/");
      return above + " / " + read_operand(setting, "+/ ");
    }
    if (name == "text" || name == "mathrm" || name == "operatorname") {
      setting.is_upright = true;
      return read_argument(setting);
    }
    const std::string_view symbol = symbol_named(name);
    return symbol.empty() ? literal("\\") + std::string(name) : std::string(symbol);
  }

  std::string_view rest_;
};

/// Of the formula that a dollar sign at the start of `text` opens. No space stands inside either sign, and no digit
/// follows the second, so that prices stay prices.
std::size_t closing_dollar(std::string_view text) {
  const std::size_t end = text.find_first_of("$\n", 1);
  if (end == std::string::npos || end == 1 || text[end] != '$' || text[1] == ' ' || text[end - 1] == ' ')
    return std::string::npos;
  return end + 1 < text.size() && text[end + 1] >= '0' && text[end + 1] <= '9' ? std::string::npos : end;
}

}  // namespace

std::string with_formulas(std::string_view text) {
  std::string markup;
  while (!text.empty()) {
    const std::size_t end = text[0] == '$' ? closing_dollar(text) : std::string::npos;
    const bool is_formula = end != std::string::npos;
    markup += is_formula ? FormulaReader(text.substr(1, end - 1)).read_all() : literal(text.substr(0, 1));
    text.remove_prefix(is_formula ? end + 1 : 1);
  }
  return markup;
}

}  // namespace llmx
