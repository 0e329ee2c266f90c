#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/model/interventions.hpp"
#include "core/model/weights.hpp"
#include "core/text/token.hpp"

namespace llmx {

/// Sequences of any lengths, stacked: an activation has one row for each token of each sequence.
class Batch {
 public:
  Batch() = default;
  explicit Batch(std::span<const TokenId> sequence) { add(sequence); }

  void add(std::span<const TokenId> sequence) {
    ids_.insert(ids_.end(), sequence.begin(), sequence.end());
    starts_.push_back(std::ssize(ids_));
  }

  const std::vector<TokenId>& ids() const { return ids_; }
  Index sequences() const { return std::ssize(starts_) - 1; }
  Index start(Index sequence) const { return starts_[sequence]; }
  Index length(Index sequence) const { return starts_[sequence + 1] - starts_[sequence]; }

 private:
  std::vector<TokenId> ids_;
  std::vector<Index> starts_ = {0};
};

/// The activations of a block, in the order in which they arise.
enum class Hook : std::uint8_t {
  resid_pre,  // [tokens, d_model]
  attn_in,    // [tokens, d_model], after the norm
  q,          // [tokens, h·d_k]
  k,          // [tokens, h·d_k]
  v,          // [tokens, h·d_k]
  z,          // [tokens, h·d_k]: the concatenated heads, before their gains
  attn_out,   // [tokens, d_model]
  resid_mid,  // [tokens, d_model]
  mlp_in,     // [tokens, d_model], after the norm
  mlp_pre,    // [tokens, d_ff]
  mlp_post,   // [tokens, d_ff]
  mlp_out,    // [tokens, d_model]
  resid_post  // [tokens, d_model]
};
constexpr std::size_t kHookCount = static_cast<std::size_t>(Hook::resid_post) + 1;

/// Is shown every activation of a pass, and keeps what it likes. This one keeps nothing.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void on_activation(int /*layer*/, Hook /*hook*/, const Matrix& /*values*/) {}
  // Both are [queries, keys], and several threads call them at once, for different heads or sequences.
  virtual void on_scores(const HeadId& /*head*/, Index /*sequence*/, const Matrix& /*scores*/) {}
  virtual void on_pattern(const HeadId& /*head*/, Index /*sequence*/, const Matrix& /*pattern*/) {}
};

/// Values that stand in for some rows of one head's z.
struct Replacement {
  HeadId head;
  Index row;      // of the batch
  Matrix values;  // [rows, d_k]
};

/// The keys and values of tokens that came before a batch's own, from an earlier pass.
struct Past {
  const std::vector<Matrix>&keys, &values;  // for each layer, [tokens, h·d_k]
  /// For each sequence of the batch: where its earlier tokens start in those, and how many there are.
  std::vector<std::pair<Index, Index>> rows = {};
};

/// One run of a model over a batch.
struct Pass {
  const Transformer& model;
  const Batch& batch;
  const Interventions& interventions;
  Observer& observer;
  const Compute& compute;
  std::span<const Replacement> replacements = {};
  const Past* past = nullptr;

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
