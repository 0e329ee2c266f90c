#include "core/text/byte_level.hpp"
#include "core/text/regex.hpp"
#include "core/text/text_stages.hpp"

namespace llmx {
namespace {

constexpr const char* kGpt2Words = R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+)"
                                   R"(|\s+(?!\S)|\s+)";
constexpr const char* kWordsAndPunctuation = R"([\p{P}!-/:-@\[-`{-~]|[^\s\p{P}!-/:-@\[-`{-~]+)";

/// Cuts the text before and after every match, and keeps the matches, what lies between them, or both.
TextStage split_by(Regex regex, bool keeps_matches, bool keeps_between) {
  return [=, regex = std::move(regex)](const std::string& text, bool /*is_first*/) {
    Pieces pieces;
    const char* rest = text.data();
    for (const std::string_view match : regex.find_all_with_empty(text)) {
      if (keeps_between && rest != match.data()) pieces.emplace_back(rest, match.data());
      if (keeps_matches) pieces.emplace_back(match);
      rest = match.data() + match.size();
    }
    if (keeps_between) pieces.emplace_back(rest, text.data() + text.size());
    return pieces;
  };
}

/// Cuts the text after every match.
TextStage split_after(Regex regex) {
  return [regex = std::move(regex)](const std::string& text, bool /*is_first*/) {
    Pieces pieces;
    const char* rest = text.data();
    for (const std::string_view match : regex.find_all_with_empty(text))
      pieces.emplace_back(std::exchange(rest, match.data() + match.size()), match.data() + match.size());
    pieces.emplace_back(rest, text.data() + text.size());
    return pieces;
  };
}

TextStage keep_matches(const char* pattern) { return split_by(Regex(pattern), true, false); }

TextStage read_split(const Fields& component) {
  const std::string behavior = component.text("behavior");
  const bool inverted = component.flag("invert", false);
  if (behavior == "MergedWithPrevious" && !inverted) return split_after(read_pattern(component));
  if (behavior != "Isolated" && behavior != "Removed") refuse_component(component, "a Split that is " + behavior);
  return split_by(read_pattern(component), behavior == "Isolated" || inverted, behavior == "Isolated" || !inverted);
}

std::vector<TextStage> byte_level_stages(const Fields& component) {
  std::vector<TextStage> stages;
  if (component.flag("add_prefix_space", true))
    stages.emplace_back(
        [](const std::string& text, bool) { return Pieces{text.starts_with(' ') ? text : ' ' + text}; });
  if (component.flag("use_regex", true)) stages.push_back(keep_matches(kGpt2Words));
  stages.emplace_back([](const std::string& text, bool) { return Pieces{byte_level::spell(text)}; });
  return stages;
}

/// Spaces become a visible mark, which then belongs to the word after it.
TextStage metaspace(const Fields& component) {
  constexpr std::array<std::string_view, 3> kSchemes = {"always", "first", "never"};
  const std::string_view scheme =
      component.flag("add_prefix_space", true) ? kSchemes.at(component.choice("prepend_scheme", kSchemes, 0)) : "never";
  const std::string mark = component.text("replacement");
  if (mark.empty() || mark.size() > 4) component.reject("replacement", "one character");
  return [=, splits = component.flag("split", true), space = Regex(" ")](const std::string& text, bool is_first) {
    std::string marked = replaced(text, space, mark);
    if (!marked.starts_with(mark) && (scheme == "always" || (scheme == "first" && is_first))) marked.insert(0, mark);
    Pieces pieces;
    for (std::size_t start = 0, end = 0; start < marked.size(); start = end) {
      end = splits ? std::min(marked.size(), marked.find(mark, start + 1)) : marked.size();
      pieces.push_back(marked.substr(start, end - start));
    }
    return pieces;
  };
}

}  // namespace

std::vector<TextStage> read_pre_tokenizers(const Fields& pre_tokenizer) {
  const std::string type = pre_tokenizer.text("type");
  if (type == "Sequence") return read_sequence(pre_tokenizer, "pretokenizers", read_pre_tokenizers);
  if (type == "ByteLevel") return byte_level_stages(pre_tokenizer);
  if (type == "BertPreTokenizer") return {keep_matches(kWordsAndPunctuation)};
  if (type == "WhitespaceSplit") return {keep_matches(R"(\S+)")};
  if (type == "Metaspace") return {metaspace(pre_tokenizer)};
  if (type == "Split") return {read_split(pre_tokenizer)};
  if (type == "Digits")
    return {split_by(Regex(pre_tokenizer.flag("individual_digits", false) ? R"(\p{N})" : R"(\p{N}+)"), true, true)};
  refuse_component(pre_tokenizer, type);
}

}  // namespace llmx
