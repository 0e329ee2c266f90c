#pragma once

#include <optional>

#include "core/model/batch.hpp"
#include "core/model/prediction.hpp"

namespace llmx {

/// To first order, how much muting each head would change the log-probability of `token`: [layers, heads].
Matrix estimate_muting(const Transformer& model, const Prompt& prompt, const Interventions& interventions,
                       TokenId token, const Compute& compute);

/// Heads that change the top word when they are muted together.
struct DecidingHeads {
  std::vector<HeadId> heads;
  Candidate before, after;
};

/// Looks for a small such group, in one layer if it can. Heads are ranked by their direct push on the top word, and
/// every group is confirmed by running the model. None if no group of up to eight does it.
std::optional<DecidingHeads> find_deciding_heads(const Transformer& model, const Prompt& prompt,
                                                 const Compute& compute);

}  // namespace llmx
