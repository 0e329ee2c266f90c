#pragma once

#include <span>
#include <vector>

#include "core/model/batch.hpp"
#include "core/model/interventions.hpp"
#include "core/model/weights.hpp"
#include "core/model/wiring.hpp"

namespace llmx {

/// Is shown every activation of a pass, and keeps what it likes. This one keeps nothing.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void on_activation(int /*layer*/, Hook /*hook*/, const Matrix& /*values*/) {}
  virtual void on_memory(const Matrix& /*memory*/) {}
  /// Hook::direction takes work of its own, so it is shown only to those who ask.
  virtual bool wants_directions() const { return false; }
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
  /// Made after those of `interventions`.
  std::span<const Edit> edits = {};

  const Rows& queries(int layer) const { return batch.rows(model.config.in_encoder(layer)); }
  const Rows& keys(int layer) const { return model.config.is_cross(layer) ? batch.rows(true) : queries(layer); }
  const Rows& rows_of(int layer, Hook hook) const { return is_of_keys(hook) ? keys(layer) : queries(layer); }
  /// How many tokens of the sequence lie in the past.
  Index tokens_before(int layer, Index sequence) const {
    return past != nullptr && model.config.is_causal(layer) ? std::ssize(past->rows[sequence]) : 0;
  }

  /// x · W + b
  Matrix project(const MatrixView& x, const Linear& linear) const;

  /// In the order in which they are made.
  std::vector<const Edit*> edits_of(int layer, Hook hook) const;
  /// Every activation passes through this: its edits are made, and the observer is shown the result.
  Matrix observed(int layer, Hook hook, Matrix values) const;
  /// Turns the gradient at an edited activation into that at the activation before its edits.
  void edit_gradient(int layer, Hook hook, Matrix& gradient) const;
  /// Scales each head's columns of z, or of its gradient. The observer has seen z before.
  void apply_gains(int layer, Matrix& z) const;
  bool has_edit_after(int layer, Hook hook) const;
};

}  // namespace llmx
