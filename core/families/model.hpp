#pragma once

#include <memory>
#include <optional>

#include "core/model/weights.hpp"
#include "core/sandbox/recipe.hpp"
#include "core/text/tokenizer.hpp"

namespace llmx {

/// What turns text into a model's input.
struct Vocabulary {
  std::optional<Tokenizer> tokenizer;
  std::optional<TokenId> begin_token, end_token;

  /// With `bos`, the beginning-of-text token comes first, unless it is there already or the model has none.
  std::vector<TokenId> encode(std::string_view text, bool bos, bool add_special = true) const;
  std::vector<TokenId> with_begin_token(std::vector<TokenId> ids) const;
  /// Decoded, with stray bytes as \xNN; "[id]" without a tokenizer.
  std::string token_text(TokenId id) const;
  std::string decode(std::span<const TokenId> ids) const;
};

/// A transformer with everything around it. Copies are cheap.
struct Model {
  std::string name;
  std::shared_ptr<const Transformer> transformer;
  Vocabulary vocabulary;
  /// Only for a sandbox model.
  std::optional<sandbox::History> sandbox;
  /// The commit of a model from the hub.
  std::string revision = {};

  const Config& config() const { return transformer->config; }
};

}  // namespace llmx
