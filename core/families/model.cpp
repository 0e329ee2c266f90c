#include "core/families/model.hpp"

#include "core/base/error.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

/// A text from a chat template, or "[CLS] … [SEP]", already has the tokens that the tokenizer puts around it.
void drop_doubled_frame(const Tokenizer& tokenizer, Prompt& prompt) {
  std::vector<TokenId>& ids = prompt.ids;
  const auto is_twice = [](std::span<const TokenId> part, const std::vector<TokenId>& frame) {
    return std::ranges::equal(part.first(frame.size()), frame) && std::ranges::equal(part.last(frame.size()), frame);
  };
  const std::vector<TokenId> opening = tokenizer.opening_tokens();
  const std::vector<TokenId> closing = tokenizer.closing_tokens();
  if (ids.size() >= 2 * opening.size() + closing.size() &&
      is_twice(std::span(ids).first(2 * opening.size()), opening)) {
    ids.erase(ids.begin(), ids.begin() + std::ssize(opening));
    if (prompt.second_sentence > 0) prompt.second_sentence -= std::ssize(opening);
  }
  const Index last_sentence = prompt.second_sentence > 0 ? prompt.second_sentence : std::ssize(opening);
  if (std::ssize(ids) >= last_sentence + 2 * std::ssize(closing) &&
      is_twice(std::span(ids).last(2 * closing.size()), closing))
    ids.resize(ids.size() - closing.size());
}

}  // namespace

std::vector<TokenId> Vocabulary::encode(std::string_view text, bool bos, bool add_special) const {
  if (!tokenizer) throw Error("This model has no tokenizer.json. Add one to its folder, or give token ids with --ids.");
  Prompt prompt(tokenizer->encode(text, add_special));
  if (add_special) drop_doubled_frame(*tokenizer, prompt);
  return bos ? with_begin_token(std::move(prompt.ids)) : std::move(prompt.ids);
}

Prompt Vocabulary::read(std::string_view text, bool bos, bool add_special) const {
  const std::size_t cut = takes_pairs ? text.find(kPairSeparator) : std::string_view::npos;
  if (cut == std::string_view::npos || !tokenizer) return encode(text, bos, add_special);
  auto [ids, second] =
      tokenizer->encode_pair(text.substr(0, cut), text.substr(cut + kPairSeparator.size()), add_special);
  Prompt prompt(bos ? with_begin_token(ids) : ids);
  if (second > 0) prompt.second_sentence = second + std::ssize(prompt.ids) - std::ssize(ids);
  if (add_special) drop_doubled_frame(*tokenizer, prompt);
  return prompt;
}

std::string Vocabulary::set_in_template(const Conversation& conversation) const {
  if (!chat)
    throw Error(
        "This model has no chat template, so it reads no conversation. Give it plain text, or choose a chat model.");
  return chat->render(conversation);
}

std::vector<TokenId> Vocabulary::with_begin_token(std::vector<TokenId> ids) const {
  if (begin_token && (ids.empty() || ids.front() != *begin_token)) ids.insert(ids.begin(), *begin_token);
  return ids;
}

std::string Vocabulary::token_text(TokenId id) const { return decode({&id, 1}); }

std::string Vocabulary::decode(std::span<const TokenId> ids) const {
  if (tokenizer) return utf8::escape_stray_bytes(tokenizer->decode(ids));
  std::string text;
  for (const TokenId id : ids) text += fmt::format("[{}]", id);
  return text;
}

Prompt Model::prompt_for(Prompt text, std::vector<TokenId> decoder_ids) const {
  if (!config().has_encoder()) {
    if (decoder_ids.empty()) return text;
    throw Error("Decoder ids are for an encoder-decoder such as T5, and {} has a single stack. Leave them out.", name);
  }
  if (decoder_ids.empty()) decoder_ids = {config().decoder_start};
  text.source = std::exchange(text.ids, std::move(decoder_ids));
  return text;
}

std::string Model::with_mask(std::string text) const {
  constexpr std::string_view kUsual = "[MASK]";
  const std::optional<TokenId> token = config().mask_token;
  if (config().output != Output::masked_token || !token || !vocabulary.tokenizer) return text;
  const std::string mask = vocabulary.token_text(*token);
  for (std::size_t at = 0; (at = text.find(kUsual, at)) != std::string::npos; at += mask.size())
    text.replace(at, kUsual.size(), mask);
  // With no full stop after it, the mask itself would be taken for one.
  return text.find(mask) == std::string::npos ? fmt::format("{} {}.", text, mask) : text;
}

std::string Model::missing_head() const {
  if (config().predicts()) return "";
  if (architecture.ends_with("ForSequenceClassification") && config().norms_embedding)
    return fmt::format(
        "The head of this {:.60} gives separate scores, or pools all its tokens. LLM Explorer implements only one "
        "label of several, read from the first token.",
        architecture);
  if (architecture.find("For") != std::string::npos && !architecture.ends_with("ForMaskedLM"))
    return fmt::format("LLM Explorer does not implement the output head of {:.60}.", architecture);
  return "This checkpoint has no output head.";
}

}  // namespace llmx
