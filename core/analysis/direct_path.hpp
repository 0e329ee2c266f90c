#pragma once

#include "core/model/pass.hpp"

namespace llmx {

/// With the divisor that the `whole` row gets, a norm is linear, and so acts on each of its `parts` alone. Its shift is
/// left out.
Matrix through_held_norm(const Config& config, const Norm& norm, const MatrixView& whole, Matrix parts);

/// Watches a pass, and then tells what each head wrote straight to the prediction, through no later sub-layer.
class DirectPaths : public Observer {
 public:
  /// `rows` are those of the batch that predictions are read from.
  DirectPaths(const Transformer& model, const Interventions& interventions, std::vector<Index> rows);
  void on_activation(int layer, Hook hook, const Matrix& values) override;

  /// What the head adds to rows[which], as the unembedding sees it: [1, d_model]. Each norm on the way keeps the scale
  /// that the whole stream gave it. A dense layer in the output head is run with and without the write. An encoder's
  /// head has no such path to its decoder's output, and gets 0.
  Matrix write_of(const HeadId& head, Index which, ThreadPool& pool) const;

 private:
  const Transformer& model_;
  const Interventions& interventions_;
  std::vector<Index> rows_;
  std::map<std::pair<int, Hook>, Matrix> kept_;
};

/// The outputs whose logits a direct write raises most, with how much more than the average one's.
std::vector<std::pair<TokenId, float>> promoted_tokens(const Transformer& model, const Matrix& write, int count,
                                                       ThreadPool& pool);

}  // namespace llmx
