#pragma once

#include <unordered_map>

#include "core/families/model.hpp"
#include "core/sandbox/language.hpp"

namespace llmx::sandbox {

/// Turns the language's sentences into a model's token ids.
class Corpus {
 public:
  /// Throws an Error unless every word is one token of the vocabulary.
  explicit Corpus(const Vocabulary& vocabulary);

  TokenId id(std::string_view word) const { return ids_.at(word); }
  /// The beginning token and then the words, so that position i predicts word i.
  std::vector<TokenId> encode(const Sentence& sentence) const;

 private:
  TokenId begin_;
  std::unordered_map<std::string_view, TokenId> ids_;
};

}  // namespace llmx::sandbox
