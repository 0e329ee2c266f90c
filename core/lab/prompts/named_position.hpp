#pragma once

#include "core/lab/prompts/setup.hpp"
#include "core/text/regex.hpp"

namespace llmx::lab {

/// The column that a setup's position names, also as "NAME.word" or "NAME.index"; empty if it names none.
std::string position_column(const std::string& position, const Table& table);

/// Finds the one token of each prompt that a setup changes.
class NamedPositions {
 public:
  /// `set` is the setup's prompts, or its reference set.
  NamedPositions(const Vocabulary& vocabulary, const Setup& setup, const PromptSet& set);

  /// None if the setup changes every token, or each in turn. Throws an Error if the row names none, or two.
  std::optional<Index> find(std::size_t row, const std::vector<TokenId>& ids) const;

 private:
  /// The last token of its last occurrence as a whole word.
  std::optional<Index> find_word(const std::string& word, std::span<const TokenId> ids) const;

  const Vocabulary& vocabulary_;
  const Setup& setup_;
  const PromptSet& set_;
  std::string column_;
  Regex word_start_, word_end_;
  // What the column's other rows show it to hold, where a number could be either.
  bool has_words_ = false, has_indices_ = false;
};

}  // namespace llmx::lab
