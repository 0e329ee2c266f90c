#include "core/lab/prompts/joining.hpp"

#include <ranges>
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/prompts/cells.hpp"
#include "core/model/forward.hpp"

namespace llmx::lab {
namespace {

/// Not the point of ".5" or ".NET", and an apostrophe only where it shortens a word.
constexpr const char* kClosingPunctuation =
    R"(\A(?:[,;:!?…%\p{Pe}\p{Pf}、。，．！？：；،؛؟।]|\.(?![\p{L}\p{N}])|'(?:s|t|d|m|re|ve|ll)\b))";
constexpr const char* kBreaks = "\n\t";

/// One space is a habit of those who write answers; more of them are meant.
bool is_indent(const std::string& spaces) { return spaces.size() > 1; }

std::string leading_space(const std::string& text) { return text.substr(0, text.find_first_not_of(" \n\t")); }

template <class A, class B>
Index common_length(const A& a, const B& b) {
  return std::ranges::distance(a.begin(), std::ranges::mismatch(a, b).in1);
}

std::string_view last_character(std::string_view text) {
  std::size_t start = text.size() - 1;
  while (start > 0 && (text[start] & 0xC0) == 0x80) --start;
  return text.substr(start);
}

std::string without_spaces_at_end(const std::string& text) {
  const std::string words = trimmed(text);
  return words.empty() ? "" : text.substr(0, text.find(words) + words.size());
}

}  // namespace

Joiner::Joiner(const Model& model, const PromptSet& set, bool bos)
    : model_(model),
      join_(set.join),
      bos_(bos),
      is_chat_(set.holds_conversations()),
      closing_punctuation_(kClosingPunctuation),
      // With the punctuation and the full-width forms that go with them.
      unspaced_character_(fmt::format(R"([{}\x{{3000}}-\x{{30FF}}\x{{FF01}}-\x{{FF9F}}])", kUnspacedScripts)),
      letter_(R"(\p{L})") {}

std::string Joiner::prompt_for(const std::string& cell) const {
  if (holds_turns(cell) != is_chat_ && !trimmed(cell).empty())
    throw Error("The prompts mix conversations and plain texts. With --chat, each plain text is the user's turn.");
  return holds_turns(cell) ? model_.vocabulary.set_in_template(turns_of(cell)) : cell;
}

std::string Joiner::stem_of(const std::string& text) const {
  if (join_ == Join::exact) return text;
  std::string stem = without_spaces_at_end(text);
  if (model_.vocabulary.takes_pairs && (stem + ' ').ends_with(kPairSeparator)) return stem + ' ';
  const std::size_t last_break = text.find_last_of(kBreaks);
  if (join_ == Join::space || last_break == std::string::npos || last_break < stem.size()) return stem;
  return is_indent(text.substr(last_break + 1)) ? text : text.substr(0, last_break + 1);
}

bool Joiner::needs_space(const std::string& stem, const std::string& answer) const {
  if (answer.empty() || !closing_punctuation_.find_all(answer).empty()) return false;
  const auto is_unspaced = [&](std::string_view character) { return !unspaced_character_.find_all(character).empty(); };
  if (is_unspaced(last_character(stem))) return false;
  if (!is_unspaced(answer.substr(0, utf8::first_character(answer).bytes))) return true;
  // A number or a sign may stand inside such a script.
  const std::vector<std::string_view> letters = letter_.find_all(stem);
  return letters.empty() || !is_unspaced(letters.back());
}

bool Joiner::leaves_open(const std::string& prompt, const std::string& answer) const {
  const Config& config = model_.config();
  if (join_ != Join::automatic || config.output != Output::next_token || config.has_encoder()) return false;
  return !prompt.empty() && prompt == without_spaces_at_end(prompt) && leading_space(answer).empty() &&
         needs_space(prompt, trimmed(answer));
}

std::string Joiner::gap(const std::string& prompt, const std::string& answer, bool drops_space) const {
  if (join_ != Join::automatic) return join_ == Join::space ? " " : "";
  if (leaves_open(prompt, answer)) return drops_space ? "" : " ";
  const std::string stem = stem_of(prompt);
  if (stem.empty()) return "";
  std::string typed = leading_space(answer);
  const bool starts_a_line = stem != without_spaces_at_end(stem);
  if (typed.find_first_of(kBreaks) != std::string::npos || (starts_a_line && is_indent(typed))) return typed;
  return !starts_a_line && (!typed.empty() || needs_space(stem, trimmed(answer))) ? " " : "";
}

std::string Joiner::together(const std::string& prompt, const std::string& answer, bool drops_space) const {
  return stem_of(prompt) + gap(prompt, answer, drops_space) + (join_ == Join::exact ? answer : trimmed(answer));
}

std::vector<TokenId> Joiner::encode_start(const std::string& text) const {
  const Vocabulary& vocabulary = model_.vocabulary;
  if (is_chat_) return vocabulary.encode(text, /*bos=*/false, /*add_special=*/false);
  std::vector<TokenId> ids = vocabulary.read(text, bos_).ids;
  const std::vector<TokenId> closing =
      vocabulary.tokenizer ? vocabulary.tokenizer->closing_tokens() : std::vector<TokenId>();
  const bool is_written_out = trimmed(text).ends_with(trimmed(vocabulary.decode(closing)));
  if (!is_written_out) ids.resize(ids.size() - std::min(ids.size(), closing.size()));
  return ids;
}

std::string Joiner::mask() const {
  const std::optional<TokenId> token = model_.config().mask_token;
  if (!token) throw Error("This model fills in masks, and its tokenizer has no mask token.");
  return model_.vocabulary.token_text(*token);
}

std::string Joiner::with_masks_merged(const std::string& prompt) const {
  const std::string own = mask();
  std::string text = model_.with_mask(prompt);
  const std::size_t end = text.find(own) + own.size();
  const auto next = [&] { return std::min(text.size(), text.find_first_not_of(' ', end)); };
  if (text.compare(next(), own.size(), own) != 0) return prompt;
  while (text.compare(next(), own.size(), own) == 0) text.erase(end, next() + own.size() - end);
  return text;
}

std::pair<std::string, std::string> Joiner::split_at_mask(const std::string& prompt) const {
  const std::string text = model_.with_mask(join_ == Join::exact ? prompt : without_spaces_at_end(prompt));
  const std::size_t at = text.find(mask());
  // The spaces round a mask are the prompt's own.
  const std::string before = text.substr(0, at);
  return {join_ == Join::space ? without_spaces_at_end(before) + ' ' : before, text.substr(at + mask().size())};
}

Prompt Joiner::encode(const std::string& prompt) const {
  const Config& config = model_.config();
  if (trimmed(prompt).empty()) throw Error("The prompt is empty.");
  if (config.output == Output::next_token && !config.has_encoder()) return encode_start(stem_of(prompt));
  if (config.output != Output::masked_token) return model_.prompt_for(model_.vocabulary.read(stem_of(prompt), bos_));

  // A mask may swallow a line end before it, or leave a space that belongs to the answer's token. So the tokens before
  // it are those of the text without it.
  const auto [stem, rest] = split_at_mask(prompt);
  Prompt own = model_.vocabulary.read(stem + mask() + rest, bos_);
  const Index row = output_row(config, own.ids);
  if (own.ids.empty() || own.ids[row] != config.mask_token)
    throw Error("This model fills in masks, and its tokenizer has no mask token.");
  const std::vector<TokenId> start =
      encode_start(stem.ends_with(kPairSeparator) ? stem : stem.substr(0, stem.find_last_not_of(' ') + 1));
  own.ids.erase(own.ids.begin(), own.ids.begin() + row);
  own.ids.insert(own.ids.begin(), start.begin(), start.end());
  if (own.second_sentence > row) own.second_sentence += std::ssize(start) - row;
  return own;
}

JoinedAnswer Joiner::fill_mask(const std::string& prompt, const Prompt& own, const std::string& answer) const {
  const auto [stem, rest] = split_at_mask(prompt);
  const std::string start = stem + (join_ == Join::exact ? answer : trimmed(answer));
  const std::vector<TokenId> whole = model_.vocabulary.read(start + rest, bos_).ids;
  const std::vector<TokenId> through_answer = encode_start(start);
  const Index row = output_row(model_.config(), own.ids);
  const Index first = common_length(std::span(own.ids).first(row), whole);
  if (common_length(through_answer, whole) == std::ssize(through_answer) && first <= std::ssize(through_answer))
    return {{through_answer.begin() + first, through_answer.end()}, row - first};

  // The answer's last token runs on into the text after the mask.
  const std::span after = std::span(own.ids).subspan(row + 1);
  const Index kept = common_length(std::views::reverse(after), std::views::reverse(std::span(whole).subspan(first)));
  return {{whole.begin() + first, whole.end() - kept}, row - first, std::ssize(after) - kept};
}

JoinedAnswer Joiner::join(const std::string& prompt, const Prompt& own, const std::string& answer,
                          bool drops_space) const {
  const Config& config = model_.config();
  if (config.output == Output::masked_token) return fill_mask(prompt, own, answer);
  if (config.has_encoder())
    return {model_.vocabulary.encode(together("", answer, false), /*bos=*/false, /*add_special=*/false)};
  const std::vector<TokenId> whole = encode_start(together(prompt, answer, drops_space));
  const Index first = common_length(own.ids, whole);
  return {{whole.begin() + first, whole.end()}, std::ssize(own.ids) - first};
}

}  // namespace llmx::lab
