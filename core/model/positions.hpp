#pragma once

#include "core/model/weights.hpp"

namespace llmx {

// The three ways of telling a model the order.

/// The rows of the learned table for tokens that stand from place `first` on: [tokens, d_model].
Matrix position_vectors(const Transformer& model, std::span<const TokenId> ids, Index first = 0);

/// By how many radians each pair of a head's columns is turned for each place, in a text of that length: [1, pairs].
Matrix rotary_speeds(const Config& config, int layer, Index tokens);
/// The angles at the last `count` places of a text, which start at `first`: [count, turned pairs].
Matrix rotary_angles(const Config& config, int layer, Index first, Index count);
/// Turns column i of every head together with its column i + pairs, stretches both, and leaves any after those as they
/// are. `heads` is [count, any number of heads · d_k].
void rotate(Eigen::Ref<Matrix> heads, const MatrixView& angles, Index d_k, float stretch = 1);
Matrix rotated(Matrix heads, const Matrix& angles, Index d_k);

/// The row of the bias table for a key that stands `distance` places after its query. Near distances have a row each,
/// and far ones share rows that widen geometrically.
int distance_bucket(const Config& config, int layer, Index distance);
const Matrix& distance_table(const Transformer& model, int layer);
/// What is added to one head's scores: [queries, keys]. The queries are the last of the keys' tokens.
Matrix distance_bias(const Transformer& model, int layer, int head, Index queries, Index keys);

}  // namespace llmx
