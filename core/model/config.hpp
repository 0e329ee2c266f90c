#pragma once

#include <cmath>

#include "core/math/functions.hpp"

namespace llmx {

/// Everything that tells one transformer from another, apart from its weights.
struct Config {
  int layers = 1;
  int d_model = 64;
  int heads = 4;
  int d_k = 16;
  int d_ff = 128;
  int vocabulary = 0;
  int context = 512;
  Activation activation = Activation::gelu_tanh;
  float norm_epsilon = 1e-5F;
  bool causal = true;
  bool scale_by_d_k = true;
  bool scale_by_layer = false;
  /// Without W^O the concatenated heads are the layer's output, so h·d_k must equal d_model.
  bool output_projection = true;
  bool tied_embeddings = false;

  int concat_width() const { return heads * d_k; }
  bool output_is_square() const { return concat_width() == d_model; }
  /// The first of a head's d_k columns in Q, K, V and the concatenation, and of its rows in W^O.
  Index head_offset(Index head) const { return head * d_k; }

  float score_scale(int layer) const {
    const float scale = scale_by_d_k ? 1 / std::sqrt(static_cast<float>(d_k)) : 1;
    return scale_by_layer ? scale / static_cast<float>(layer + 1) : scale;
  }

  bool operator==(const Config&) const = default;
};

}  // namespace llmx
