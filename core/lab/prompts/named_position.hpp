#pragma once

#include "core/lab/prompts/setup.hpp"
#include "core/text/regex.hpp"

namespace llmx::lab {

/// Tokens that stand next to each other. There may be none.
struct TokenSpan {
  Index first = 0, count = 0;

  Index end() const { return first + count; }
  bool contains(Index token) const { return token >= first && token < end(); }
  bool operator==(const TokenSpan&) const = default;
};

/// The column that a position names, with any ending such as ".all" taken off; empty if it names none.
std::string position_column(const std::string& position, const Table& table);

/// Finds the same part of each prompt: "last", a token's index, or a column. That holds an index, a range such as
/// "#3-5", or a text, and means its last token. "NAME.all" and "NAME.first" mean all of its tokens and the first, and
/// "NAME.word" and "NAME.index" say how to read a number.
class NamedPosition {
 public:
  /// Throws an Error unless it is one of those.
  static void require(const std::string& name, const PromptSet& set);
  NamedPosition(const Vocabulary& vocabulary, const PromptSet& set, std::string name);

  /// Throws an Error if the row names no token, or two.
  TokenSpan find(std::size_t row, std::span<const TokenId> ids) const;
  /// The tokens of its last occurrence as a whole word.
  std::optional<TokenSpan> find_text(const std::string& text, std::span<const TokenId> ids) const;

 private:
  TokenSpan find_cell(const std::string& cell, std::span<const TokenId> ids) const;

  const Vocabulary& vocabulary_;
  const PromptSet& set_;
  std::string name_, column_, ending_;
  Regex word_start_, word_end_;
  // What the column's other rows show it to hold, where a number could be either.
  bool has_words_ = false, has_indices_ = false;
};

/// What a column must hold to name exactly those tokens: their text or, where that would name others, their range.
std::string cell_for(const Vocabulary& vocabulary, std::span<const TokenId> ids, const TokenSpan& span);

}  // namespace llmx::lab
