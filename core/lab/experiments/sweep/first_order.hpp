#pragma once

#include "core/lab/experiments/sweep/chunk_sweep.hpp"
#include "core/model/trace.hpp"

/// Effects to first order: (new − own) · ∂metric/∂own. One backward pass gives them all. It is known as
/// attribution patching, after Nanda, and Syed, Rager and Conmy.
namespace llmx::lab {

struct ChunkEstimate {
  Scores baseline;
  Matrix effects;  // [targets, the chunk's prompts]
};

/// The targets are sites of one hook, from the first layer on.
ChunkEstimate estimate_effects(const Sweep& sweep, const Ablator& ablator, const TokenizedPrompts::Chunk& chunk,
                               std::span<const Target> targets);

}  // namespace llmx::lab
