#pragma once

#include <map>
#include <memory>
#include <optional>
#include "core/families/sandbox_recipe.hpp"
#include "core/model/batch.hpp"
#include "core/model/weights.hpp"
#include "core/text/chat.hpp"
#include "core/text/tokenizer.hpp"

namespace llmx {

/// Between the sentences of a pair, in a text for a model that takes pairs.
constexpr std::string_view kPairSeparator = " ||| ";

/// What turns text into a model's input, and its output into text.
struct Vocabulary {
  std::optional<Tokenizer> tokenizer;
  std::optional<TokenId> begin_token;
  std::vector<TokenId> end_tokens = {};
  bool takes_pairs = false;
  std::vector<std::string> labels = {};  // a classifier's
  std::optional<TokenId> mask_token = {};
  /// What its user should know of how it was opened.
  std::vector<std::string> notes = {};
  std::optional<ChatTemplate> chat = {};
  /// Only a sandbox's: its tokenizer.json, which is saved with it.
  std::shared_ptr<const Json> description = {};

  /// With `bos`, the beginning-of-text token comes first, unless it is there already or the model has none. Nor are
  /// the tokenizer's own first and last tokens added to a text that has them written out.
  std::vector<TokenId> encode(std::string_view text, bool bos, bool add_special = true) const;
  /// The same, where the text may be a pair of sentences.
  Prompt read(std::string_view text, bool bos, bool add_special = true) const;
  /// As one text, with the reply opened. Throws an Error if the model has no chat template.
  std::string set_in_template(const Conversation& conversation) const;
  /// The template alone decides which special tokens there are.
  std::vector<TokenId> encode_chat(const Conversation& conversation) const {
    return encode(set_in_template(conversation), /*bos=*/false, /*add_special=*/false);
  }
  std::vector<TokenId> with_begin_token(std::vector<TokenId> ids) const;
  /// Decoded, with stray bytes as \xNN; "[id]" without a tokenizer.
  std::string token_text(TokenId id) const;
  std::string decode(std::span<const TokenId> ids) const;
  /// What a logit stands for: a label, or else a token.
  std::string output_text(TokenId id) const { return labels.empty() ? token_text(id) : labels.at(id); }
};

/// One weight: its tensor, as TensorSpec::name() gives it, and its place there.
struct WeightCell {
  std::string tensor;
  Index row = 0, col = 0;

  auto operator<=>(const WeightCell&) const = default;
};
using WeightEdits = std::map<WeightCell, float>;

/// A transformer with everything around it. Copies are cheap.
struct Model {
  std::string name;
  std::shared_ptr<const Transformer> transformer;
  Vocabulary vocabulary;
  /// Only for a sandbox model.
  std::optional<sandbox::History> sandbox;
  /// The commit of a model from the hub.
  std::string revision = {};
  std::string architecture = {};  // as config.json names it
  /// The branch or tag that `revision` was asked for by, if any.
  std::string reference = {};
  /// What its user should know of how it was opened, such as tensors that were left out.
  std::vector<std::string> notes = {};
  /// Only for the worked model: the weights that differ from those it was built with.
  std::optional<WeightEdits> worked = {};

  const Config& config() const { return transformer->config; }
  /// Whether it is a sandbox of the built-in language, which can read that.
  bool speaks_language() const { return sandbox && sandbox->recipe.task.is_language() && vocabulary.tokenizer; }
  /// An encoder-decoder's encoder gets the text, and its decoder `decoder_ids`, or else its start token.
  Prompt prompt_for(Prompt text, std::vector<TokenId> decoder_ids = {}) const;
  /// For a model that fills in masks: the text with [MASK] as this model spells it, added at the end if there is none.
  std::string with_mask(std::string text) const;
  /// Why the model predicts nothing; empty if it does predict.
  std::string missing_head() const;
};

/// 32 hexadecimal digits that cover every weight, and every setting of the config that decides how they are used. They
/// are the same on any processor, and for the same values in any precision or files.
std::string weights_hash(const Transformer& model, const Compute& compute);

}  // namespace llmx
