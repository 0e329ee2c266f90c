#pragma once

#include <functional>
#include <map>
#include <unordered_map>
#include "app/drawing/markup.hpp"
#include "core/base/names.hpp"
#include "core/model/config.hpp"

namespace llmx {

/// For a placeholder. Text stays text, unless it is given as Markup.
struct Value {
  Value() = default;
  Value(std::convertible_to<std::string_view> auto const& text) : markup(literal(text)) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Value(Number amount) : markup(fmt::format("{}", amount)) {}
  bool operator==(const Value&) const = default;

  std::string markup;
};
struct Markup : Value {
  explicit Markup(std::string text) { markup = std::move(text); }
};
using Values = std::map<std::string, Value>;

/// The placeholders that every entry of the lesson's own files may use.
Values common_values(const Config& config, Index tokens, const HeadId& head, const std::string& token);

struct Entry {
  std::string key, text;
  std::vector<std::pair<int, std::string>> lines;
  std::string mark = {};  // in a translation

  /// The first line that holds `part`, or else the entry's first.
  int line_of(const std::string& part) const {
    const auto found =
        std::ranges::find_if(lines, [&](const auto& line) { return line.second.find(part) != std::string::npos; });
    return (found == lines.end() ? lines.front() : *found).first;
  }
};

/// "key: text" starts an entry, and indented lines go on with it. An empty line or a "- " starts a new paragraph.
std::vector<Entry> parse_entries(std::string_view contents, const std::string& source);
/// Replaces each ${name} by what `value_of` gives for it.
std::string substitute(const std::string& text, const std::function<std::string(const std::string&)>& value_of);

/// The first is that of the built-in words. Each other has a folder in assets/lesson/.
constexpr std::array<std::string_view, 3> kLanguages = {"en", "es", "zh"};
/// The first of those among a system's, such as "es-MX" or "zh_CN.UTF-8"; or else English.
std::string_view choose_language(const std::vector<std::string>& locales);
/// What stands after a translated entry's key, and tells which English it was made from.
std::string mark_of(const std::string& english);

/// Every word on screen, from the plain files in assets/lesson/. docs/lesson-text.md describes them.
struct Words {
  static constexpr std::array kLessonFiles = {"common", "terms",  "inspector", "compare",   "lab",    "map",
                                              "path",   "worked", "step0",     "step1",     "step2",  "step3",
                                              "step4",  "step5",  "step6",     "step7",     "step8",  "learns",
                                              "copies", "cache",  "turning",   "assistant", "revise", "training"};
  /// They are also shown with no model, so they have no common values.
  static constexpr std::array kWindowFiles = {"window",      "keys",   "dialogs",  "messages", "deck",
                                              "experiments", "labels", "matrices", "counts"};

  /// The built-in ones.
  Words();
  Words(Words&&) = default;
  Words& operator=(Words&&) = default;

  /// In that language, from its `files` by name or else from the built-in ones. The English stands in for an entry that
  /// they lack or that was made from other English, and a lecturer's own entries stay.
  Words translated(std::string_view to, const std::map<std::string, std::string>& files = {}) const;
  /// Markup that says what an English example means. Empty if there is none.
  std::string gloss(const std::string& text) const { return has("glosses." + text) ? (*this)("glosses." + text) : ""; }

  bool has(const std::string& key) const { return entries.contains(key); }
  /// `key` is "file.entry". Gives markup, with each ${name} replaced by that value.
  std::string operator()(const std::string& key, const Values& values = {}) const;
  std::string plain(const std::string& key, const Values& values = {}) const {
    return plain_text((*this)(key, values));
  }
  /// "1 head", or "2,000 heads"
  std::string count(std::int64_t amount, const std::string& noun) const {
    return (*this)("counts." + noun + (amount == 1 ? "" : ".many"), {{"count", grouped(amount)}});
  }
  /// The entry of `group` that has the name of an enum's value.
  std::string choice(const std::string& group, auto value, const auto& names) const {
    return (*this)(fmt::format("{}.{}", group, name_of(value, names)));
  }
  /// Whether the entry has a placeholder that is not among the values.
  bool needs_more_than(const std::string& key, const Values& values) const;

  std::unordered_map<std::string, std::string> entries;
  std::map<std::string, std::string> reworded;  // those of them that a lecturer gave
  std::string language{kLanguages.front()};
};

}  // namespace llmx
