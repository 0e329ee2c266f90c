#pragma once

#include "core/families/sandbox_task.hpp"
#include "core/model/pass.hpp"

namespace llmx::sandbox {

/// Added to the loss, for each token: these weights times the squared length of one head's z, and of its contribution.
struct Penalty {
  HeadId head;
  float on_activation = 0, on_contribution = 0;
};

struct LossAndGradient {
  double loss = 0;
  Parameters gradient;
};

/// The cross-entropy of `targets` (one a token), summed and multiplied by `weight`, and its gradient.
LossAndGradient loss_and_gradient(const Transformer& model, const Batch& batch, std::span<const TokenId> targets,
                                  float weight, const Compute& compute, const Penalty& penalty = {});

}  // namespace llmx::sandbox
