#pragma once

#include "core/lab/prompts/named_position.hpp"

namespace llmx::lab {

/// The tokens of one prompt that a setup names.
struct Places {
  /// What it changes: one span if it names a position, one for each column of a map by spans, and otherwise none.
  std::vector<TokenSpan> spans = {};
  TokenSpan noised = {};
  /// Those that a knockout keeps from attending; all, if none.
  std::optional<TokenSpan> blocked = {};

  /// The token at `mask` has become `more` tokens more.
  void widen(Index mask, Index more);
  /// The text of each of the spans, after that of any blocked tokens.
  std::vector<std::string> texts(const Vocabulary& vocabulary, std::span<const TokenId> ids) const;
};

/// The columns of a map by spans: "before", and then each span and what follows it, up to the next or to the end.
std::vector<std::string> span_columns(const Setup& setup);

class PlaceFinder {
 public:
  /// `set` is the setup's prompts, or its reference set.
  PlaceFinder(const Vocabulary& vocabulary, const Setup& setup, const PromptSet& set);
  /// Throws an Error if the setup names what is no position of its prompts.
  static void check(const Setup& setup);

  /// Throws an Error if the row lacks one of them.
  Places find(std::size_t row, std::span<const TokenId> ids) const;

 private:
  bool goes_by_spans_;
  std::vector<NamedPosition> spans_;
  std::optional<NamedPosition> noised_, blocked_;
};

}  // namespace llmx::lab
