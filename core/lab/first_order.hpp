#pragma once

#include "core/lab/chunk_sweep.hpp"
#include "core/model/trace.hpp"

/// Effects to first order: (new − own) · ∂metric/∂own. One backward pass gives them all.
namespace llmx::lab {

struct ChunkEstimate {
  Scores baseline;
  Matrix effects;  // [targets, the chunk's prompts]
};

/// The targets are sites of one hook, from the first layer on.
ChunkEstimate estimate_effects(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk,
                               const Means& means, std::span<const Target> targets, const Compute& compute);

/// For one text: how much muting each head would change the log-probability of `token` at the output. [layers, heads]
Matrix estimate_muting(const Transformer& model, const Prompt& prompt, const Interventions& interventions,
                       TokenId token, const Compute& compute);

}  // namespace llmx::lab
