#pragma once

#include "core/lab/continuation.hpp"

namespace llmx::lab {

using Scores = std::vector<TokenizedPrompts::Score>;  // for each prompt of a chunk

/// One chunk of prompts with its baseline run. A variant starts from the baseline in its own layer, and at the first
/// token that can change.
class ChunkSweep {
 public:
  ChunkSweep(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk, const Means& means,
             const Compute& compute);

  /// For each of the targets, which are of one layer and one position.
  std::vector<Scores> measure(std::span<const Target> targets) const;
  /// How many rows a variant computes.
  Index rows_for(const Target& target) const { return continuation_for(target, 1).batch.rows(false).size(); }
  /// The edits that make a whole run of the chunk that variant.
  std::vector<Edit> edits_for(const Target& target) const;

  Scores baseline;

 private:
  /// Those of the plan's that come after the site.
  std::span<const Site> receivers_after(const Site& site) const;
  bool leads_to_logits() const;
  Continuation continuation_for(const Target& target, Index copies) const;
  /// Each copy's edits: the background, and then the replacement of its own target, if there are targets.
  std::vector<Edit> edits_of(const Continuation& rest, std::span<const Target> targets, Index copies) const;
  Matrix memory_of(const Continuation& rest) const;
  /// The rows that the metric reads, with edits that start at `first`.
  Matrix run(const Continuation& rest, const Site& first, std::span<const Edit> edits) const;
  /// Runs with every head held at its baseline, and gives the edits that put what reaches the receivers into another
  /// run.
  std::vector<Edit> follow_paths(const Continuation& rest, std::span<const Target> targets) const;

  const Config& config_;
  const Compute& compute_;
  Replacements chunk_;
  HookRecorder base_;
  Matrix distribution_;
};

}  // namespace llmx::lab
