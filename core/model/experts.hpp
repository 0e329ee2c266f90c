#pragma once

#include "core/model/pass.hpp"

/// A mixture of experts, as one wide gated layer. Each expert is a band of its neurons, as each head is a band of the
/// concatenation, and only the bands that a token's router chooses are computed.
namespace llmx {

/// From the router's scores to the shares: a softmax, of which only the largest few are kept. Both are [tokens,
/// experts].
Matrix route(const Routing& routing, const Matrix& scores);
/// Turns the gradient at the shares into that at the scores. The choice itself has none.
Matrix route_backward(const Routing& routing, const Matrix& scores, const Matrix& d_shares);

/// Each expert's band of `neurons`, [tokens, d_ff], times its share.
Matrix weighted_by_shares(Matrix neurons, const Matrix& shares);
/// The sum of each band: [tokens, experts].
Matrix sum_for_each_expert(const Matrix& neurons, Index experts);

/// Takes and gives [tokens, d_model].
Matrix run_experts(const Pass& pass, int layer, const Matrix& x);

}  // namespace llmx
