#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/model/batch.hpp"
#include "core/model/interventions.hpp"
#include "core/model/weights.hpp"
#include "core/text/token.hpp"

namespace llmx {

/// The activations of a layer, in the order in which they arise.
enum class Hook : std::uint8_t {
  resid_pre,   // [tokens, d_model]
  attn_in,     // [tokens, d_model], after any norm
  q,           // [tokens, h·d_k]
  k,           // [keys, key heads · d_k]
  v,           // [keys, key heads · d_k]
  rot_q,       // Q after its rotation
  rot_k,       // K after its rotation
  z,           // [tokens, h·d_k]: the concatenated heads, before their gains
  attn_out,    // [tokens, d_model]
  attn_sum,    // [tokens, d_model], before a norm that follows the add
  resid_mid,   // [tokens, d_model]
  mlp_in,      // [tokens, d_model], after any norm
  mlp_pre,     // [tokens, d_ff]
  mlp_linear,  // [tokens, d_ff], what a gate lets through
  mlp_post,    // [tokens, d_ff]
  mlp_out,     // [tokens, d_model]
  mlp_sum,     // [tokens, d_model], before a norm that follows the add
  resid_post   // [tokens, d_model]
};
constexpr std::size_t kHookCount = static_cast<std::size_t>(Hook::resid_post) + 1;

inline bool has_hook(const Config& config, int layer, Hook hook) {
  if (hook > Hook::resid_mid && !config.has_feed_forward(layer)) return false;
  if (hook == Hook::rot_q || hook == Hook::rot_k) return config.positions == Positions::rotary;
  if (hook == Hook::attn_sum || hook == Hook::mlp_sum) return config.norm_after;
  return hook != Hook::mlp_linear || config.gated;
}

/// Q and K as they meet in the dot products.
inline Hook matched_queries(const Config& config) {
  return config.positions == Positions::rotary ? Hook::rot_q : Hook::q;
}
inline Hook matched_keys(const Config& config) { return config.positions == Positions::rotary ? Hook::rot_k : Hook::k; }

/// Is shown every activation of a pass, and keeps what it likes. This one keeps nothing.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void on_activation(int /*layer*/, Hook /*hook*/, const Matrix& /*values*/) {}
  virtual void on_memory(const Matrix& /*memory*/) {}
  // Both are [queries, keys], and several threads call them at once, for different heads or sequences.
  virtual void on_scores(int /*layer*/, int /*head*/, Index /*sequence*/, const Matrix& /*scores*/) {}
  virtual void on_pattern(int /*layer*/, int /*head*/, Index /*sequence*/, const Matrix& /*pattern*/) {}
};

/// The tokens that come before each sequence of a batch, and are not computed again.
struct KeyValueCache {
  /// For each sequence, the rows that hold their keys and values.
  std::vector<std::vector<Index>> rows = {};
  /// From an earlier pass: for each layer, [tokens, key heads · d_k]. If null, the rows are this pass's own, as when
  /// several sequences start alike and only the first holds that start.
  const std::vector<Matrix>*keys = nullptr, *values = nullptr;
};

/// One run of a model over a batch.
struct Pass {
  const Transformer& model;
  const Batch& batch;
  const Interventions& interventions;
  Observer& observer;
  const Compute& compute;

  const KeyValueCache* past = nullptr;
  /// The encoder's normed output, once it has run: [its tokens, d_model].
  const Matrix* memory = nullptr;
  /// If any are given, the last layer goes on from its heads with these rows alone, and the pass ends with them.
  std::span<const Index> wanted_rows = {};

  const Rows& queries(int layer) const { return batch.rows(model.config.in_encoder(layer)); }
  const Rows& keys(int layer) const { return model.config.is_cross(layer) ? batch.rows(true) : queries(layer); }
  /// How many tokens of the sequence lie in the past.
  Index tokens_before(int layer, Index sequence) const {
    return past != nullptr && model.config.is_causal(layer) ? std::ssize(past->rows[sequence]) : 0;
  }

  /// x · W + b
  Matrix project(const MatrixView& x, const Linear& linear) const {
    return linear.weight.multiply(x, linear.bias, compute.pool);
  }

  Matrix observed(int layer, Hook hook, Matrix values) const {
    observer.on_activation(layer, hook, values);
    return values;
  }
};

}  // namespace llmx
