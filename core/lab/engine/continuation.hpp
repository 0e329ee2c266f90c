#pragma once

#include "core/lab/engine/replacements.hpp"

namespace llmx::lab {

/// How many of the sequence's first tokens no ablation can change or the metric read: those before its position, and
/// those that its donor has too. None without a mask, since every token then hears of every other.
Index unchanged_tokens(const TokenizedPrompts& tokenized, const TokenizedPrompts::Sequence& sequence,
                       std::optional<Index> position);

/// None if the target changes all tokens, and equal ones alike.
std::optional<Index> first_changed(const TokenizedPrompts& tokenized, const TokenizedPrompts::Sequence& sequence,
                                   const Target& target);

/// A chunk's sequences without the first tokens, which need not be computed again. It may hold several copies of them,
/// so that variants share one reading of the weights.
class Continuation {
 public:
  /// Each sequence leaves out as many tokens as `skipped` says. `earlier` has the keys and values of the whole chunk.
  Continuation(const Replacements& chunk, std::span<const Index> skipped, const HookRecorder& earlier,
               Index copies = 1);
  /// For an edit that changes every token, and equal tokens alike: sequences that start alike share that start.
  static Continuation sharing_starts(const Replacements& chunk, Index copies);
  /// From the first token in which each sequence differs from its donor. The donors' keys and values must be kept.
  static Continuation after_donors(const Replacements& chunk);

  /// A pass over it. It refers to all that it is given.
  Pass pass(Observer& observer, std::span<const Edit> edits) const;
  /// Its rows of a layer's stream or heads, from those of the whole chunk.
  Matrix rows_of(int layer, const Matrix& whole) const;
  /// Adds edits of the chunk's sequences to `all`, as edits of that copy.
  void add_to_copy(std::vector<Edit>& all, std::span<const Edit> edits, Index copy) const;
  /// Adds edits that give the site its columns of `activation`, which has this batch's rows.
  void add_values(std::vector<Edit>& all, const Site& site, const Matrix& activation) const;

  Batch batch;
  KeyValueCache past;
  std::vector<Index> read;  // the rows that the metric reads, copy by copy

 private:
  /// `earlier` has, for each sequence, the rows of the tokens that it leaves out.
  Continuation(const Replacements& chunk, const std::vector<std::vector<Index>>& earlier, KeyValueCache cache,
               Index copies);

  const Replacements& chunk_;
  Index copies_;
  std::vector<Index> whole_rows_;  // for each of its own
};

}  // namespace llmx::lab
