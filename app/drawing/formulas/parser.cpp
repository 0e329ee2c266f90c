#include <algorithm>

#include "app/drawing/formulas/formula.hpp"
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

constexpr int kDeepestFormula = 24;
/// So many small letters make a word, such as softmax, which stands upright. Symbols such as QK are italic.
constexpr std::size_t kShortestWord = 3;
constexpr std::string_view kWhiteSpace = " \t\r\n";

bool is_small_letter(char c) { return c >= 'a' && c <= 'z'; }
bool is_ascii_letter(char c) { return is_small_letter(c) || (c >= 'A' && c <= 'Z'); }
bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

class FormulaParser {
 public:
  explicit FormulaParser(std::string_view tex) : rest_(tex) {}

  Formula parse() { return read_row({}, ""); }

 private:
  using Kind = Formula::Kind;
  using Role = Formula::Role;

  /// What a part takes over from those around it.
  struct Setting {
    int depth = 0;
    std::optional<Face> face = {};
    std::string (*alphabet)(char) = nullptr;
  };

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::size_t count_of(bool (*is_wanted)(char)) const {
    return std::ranges::find_if_not(rest_, is_wanted) - rest_.begin();
  }
  bool skip_space() { return !take(rest_.find_first_not_of(kWhiteSpace)).empty(); }
  /// A command's name ends with its last letter, so \rightarrow is no \right.
  bool skip(std::string_view marker) {
    if (!rest_.starts_with(marker)) return false;
    if (is_ascii_letter(marker.back()) && rest_.size() > marker.size() && is_ascii_letter(rest_[marker.size()]))
      return false;
    take(marker.size());
    return true;
  }

  /// Up to `end`, which it takes too; with none, up to the end of the formula.
  Formula read_row(const Setting& setting, std::string_view end) {
    Formula row;
    while (true) {
      const bool follows_space = skip_space();
      if (end.empty() ? rest_.empty() : skip(end)) return row;
      if (rest_.empty()) throw Error("A {} is missing.", end);
      if (rest_[0] == '_' || rest_[0] == '^') {
        attach_script(row, setting);
        continue;
      }
      Formula item = read_item(setting);
      // Words that were typed apart stay apart.
      if (follows_space && !row.empty() && row.parts.back().role == Role::ordinary && item.role == Role::ordinary &&
          row.parts.back().kind != Kind::space && item.kind != Kind::space)
        row.parts.push_back({.kind = Kind::space, .ems = 0.17F});
      row.parts.push_back(std::move(item));
    }
  }

  void attach_script(Formula& row, const Setting& setting) {
    const std::string_view sign = take(1);
    if (row.empty() || row.parts.back().kind == Kind::space) row.parts.emplace_back();
    Formula& base = row.parts.back();
    if (base.kind != Kind::scripts) base = Formula{.kind = Kind::scripts, .role = base.role, .parts = {base, {}, {}}};
    Formula& script = base.parts[sign == "_" ? 1 : 2];
    if (!script.empty()) throw Error("One symbol has two of {0}. Use braces, as in a{0}{{b{0}c}}.", sign);
    // TeX would lower only the m of d_model, and raise only the 1 of 2^10, which nobody means.
    skip_space();
    const std::size_t word = count_of(is_small_letter);
    const std::size_t length = word >= kShortestWord ? word : count_of(is_ascii_digit);
    script = length > 0 ? characters(take(length), setting) : read_argument(setting, sign);
  }

  /// A group, a command or one character.
  Formula read_argument(const Setting& setting, std::string_view owner) {
    skip_space();
    if (rest_.empty() || is_among(rest_.substr(0, 1), {"}", "_", "^"})) throw Error("Something must follow {}.", owner);
    return is_ascii_letter(rest_[0]) || is_ascii_digit(rest_[0]) ? characters(take(1), setting) : read_item(setting);
  }

  /// Letters, or digits.
  static Formula characters(std::string_view run, const Setting& setting) {
    Formula sign{.kind = Kind::sign, .text = std::string(run)};
    if (setting.alphabet == nullptr) {
      const auto small = static_cast<std::size_t>(std::ranges::count_if(run, is_small_letter));
      sign.face =
          setting.face.value_or(is_ascii_digit(run[0]) || small >= kShortestWord ? Face::regular : Face::italic);
      return sign;
    }
    sign.text.clear();
    for (const char character : run) {
      if (setting.alphabet(character).empty()) {
        throw Error(
            R"(There is no such {}: \mathbb takes capitals and digits, and \mathcal B, E, F, H, I, L, M and R.)",
            character);
      }
      sign.text += setting.alphabet(character);
    }
    return sign;
  }

  Formula read_item(Setting setting) {
    if (++setting.depth > kDeepestFormula) throw Error("It is nested more than {} deep.", kDeepestFormula);
    if (is_ascii_letter(rest_[0])) return characters(take(count_of(is_ascii_letter)), setting);
    if (is_ascii_digit(rest_[0])) {
      std::size_t length = count_of(is_ascii_digit);
      // In 0.5 and 50,257 the sign belongs to the number.
      while (setting.alphabet == nullptr && length + 1 < rest_.size() && is_ascii_digit(rest_[length + 1]) &&
             (rest_[length] == '.' || rest_[length] == ',')) {
        for (++length; length < rest_.size() && is_ascii_digit(rest_[length]);) ++length;
      }
      return characters(take(length), setting);
    }
    const std::string_view sign = take(utf8::first_grapheme(rest_));
    if (sign == "{") return read_row(setting, "}");
    if (sign == "}") throw Error("A }} closes nothing.");
    if (sign == "&") throw Error("Columns, with &, cannot be set. Give each formula a line of its own.");
    if (sign == "~") return {.kind = Kind::space, .ems = 0.25F};
    if (sign == "\\") return read_command(setting);
    Formula item = symbol_typed(sign);
    item.face = setting.face.value_or(item.face);
    return item;
  }

  /// Plain words in braces, with their spaces.
  Formula read_text(std::string_view command, Face face) {
    skip_space();
    if (!skip("{")) throw Error(R"(\{} needs its words in braces.)", command);
    Formula words{.kind = Kind::sign, .face = face};
    while (!skip("}")) {
      if (rest_.empty()) throw Error("A }} is missing.");
      if (skip("\\") ? count_of(is_ascii_letter) > 0 : rest_.starts_with('{'))
        throw Error(R"(\{} takes only plain words.)", command);
      words.text += take(1);
    }
    std::ranges::replace(words.text, '\n', ' ');
    return words;
  }

  /// What follows \left or \right.
  Formula read_fence_sign(const Setting& setting, std::string_view command) {
    skip_space();
    if (skip(".")) return {};
    Formula sign = read_argument(setting, command);
    if (sign.kind != Kind::sign ||
        !is_among(sign.text, {"(", ")", "[", "]", "{", "}", "⟨", "⟩", "⌊", "⌋", "⌈", "⌉", "|", "‖"}))
      throw Error("A bracket, a bar or a full stop must follow {}.", command);
    return sign;
  }

  Formula read_command(Setting setting) {
    if (rest_.empty()) throw Error(R"(Something must follow \.)");
    const std::size_t letters = count_of(is_ascii_letter);
    const std::string_view name = take(letters > 0 ? letters : utf8::first_grapheme(rest_));
    if (letters > 0) skip_space();
    if (std::optional<Formula> symbol = symbol_named(name)) {
      symbol->face = setting.face.value_or(symbol->face);
      return *symbol;
    }
    const std::string command = "\\" + std::string(name);
    const auto argument = [&] { return read_argument(setting, command); };
    if (is_among(name, {"frac", "dfrac", "tfrac"})) return {.kind = Kind::fraction, .parts = {argument(), argument()}};
    if (name == "sqrt") {
      const Formula degree = skip("[") ? read_row(setting, "]") : Formula();
      return {.kind = Kind::root, .parts = {argument(), degree}};
    }
    if (name == "left") {
      return {.kind = Kind::fence,
              .parts = {read_fence_sign(setting, command), read_row(setting, "\\right"),
                        read_fence_sign(setting, "\\right")}};
    }
    if (is_among(name, {"hat", "widehat", "bar", "overline", "tilde", "widetilde", "vec", "dot"})) {
      const std::string_view accent = name == "overline" ? "bar" : name.substr(name.starts_with("wide") ? 4 : 0);
      return {.kind = Kind::accent, .text = std::string(accent), .parts = {argument()}};
    }
    if (is_among(name, {"text", "textrm", "mbox"})) return read_text(name, setting.face.value_or(Face::regular));
    if (name == "textbf" || name == "textit") return read_text(name, name == "textbf" ? Face::bold : Face::italic);
    // These only adjust sizes and places, which the layout chooses by itself.
    if (is_among(name, {"displaystyle", "textstyle", "big", "Big", "bigg", "Bigg", "bigl", "bigr", "Bigl", "Bigr"}))
      return {.kind = Kind::space};
    if (name == "operatorname") {
      const Role role = skip("*") ? Role::limit : Role::function;
      setting.face = Face::regular;
      return {.role = role, .parts = {argument()}};
    }
    if (name == "mathbb" || name == "mathcal") {
      setting.alphabet = name == "mathbb" ? double_struck : calligraphic;
    } else if (is_among(name, {"mathbf", "boldsymbol", "bm"})) {
      setting.face = Face::bold;
    } else if (is_among(name, {"mathrm", "mathsf", "mathit", "mathtt"})) {
      setting.face = name == "mathit" ? Face::italic : (name == "mathtt" ? Face::mono : Face::regular);
    } else if (name == "right") {
      throw Error(R"(A \right has no \left.)");
    } else if (name == "\\") {
      throw Error(R"(A line break, with \\, cannot be set. Give each formula a line of its own.)");
    } else {
      throw Error("{:.40} is not among the commands that are known. Write it another way, or use a picture.", command);
    }
    return argument();
  }

  std::string_view rest_;
};

}  // namespace

Formula parse_formula(std::string_view tex) { return FormulaParser(tex).parse(); }

}  // namespace llmx
