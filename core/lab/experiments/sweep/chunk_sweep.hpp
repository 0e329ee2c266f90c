#pragma once

#include "core/lab/engine/continuation.hpp"
#include "core/lab/experiments/sweep/sweep.hpp"
#include "core/model/trace.hpp"

namespace llmx::lab {

/// One chunk of prompts with its baseline run. A variant recomputes only what can change: from its own layer on, from
/// the first token that differs, and in the last layer only the rows that the metric reads. The tokens that it skips
/// come from a KeyValueCache: the baseline's, or that of a prompt that starts alike. A token's numbers do not depend on
/// its batch, so shards and resumed runs agree to the bit.
class ChunkSweep {
 public:
  ChunkSweep(const Sweep& sweep, const Ablator& ablator, const TokenizedPrompts::Chunk& chunk);

  /// For each of the targets, which are of one layer and one position.
  std::vector<Scores> measure(std::span<const Target> targets) const;
  /// How many rows a variant computes.
  Index rows_for(const Target& target) const { return continuation_for(target, 1).batch.rows(false).size(); }
  /// The edits that make a whole run of the chunk that variant.
  std::vector<Edit> edits_for(const Target& target) const;

  Scores baseline;

 private:
  /// Those of the sweep's that come after the site.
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

  const std::vector<Site>& receivers_;
  const Config& config_;
  const Compute& compute_;
  Replacements chunk_;
  HookRecorder base_;
  Matrix distribution_;
};

// Effects to first order: (new − own) · ∂metric/∂own. One backward pass gives them all. It is known as
// attribution patching, after Nanda, and Syed, Rager and Conmy.
struct ChunkEstimate {
  Scores baseline;
  Matrix effects;  // [targets, the chunk's prompts]
};

/// The targets are sites of one hook, from the first layer on.
ChunkEstimate estimate_effects(const Sweep& sweep, const Ablator& ablator, const TokenizedPrompts::Chunk& chunk,
                               std::span<const Target> targets);

}  // namespace llmx::lab
