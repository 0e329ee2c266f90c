#include "core/sandbox/loss.hpp"

#include "core/base/error.hpp"
#include "core/math/kernels.hpp"
#include "core/model/forward.hpp"
#include "core/model/gradient.hpp"

namespace llmx::sandbox {
namespace {

/// A wide model's pass takes seconds, so it can be stopped after any product.
class StoppableRecorder : public LayerRecorder {
 public:
  StoppableRecorder(const Config& config, Index sequences, std::stop_token stop)
      : LayerRecorder(config, sequences), stop_(std::move(stop)) {}

  void on_activation(int layer, Hook hook, const Matrix& values) override {
    throw_if_cancelled(stop_);
    LayerRecorder::on_activation(layer, hook, values);
  }

 private:
  std::stop_token stop_;
};

/// Turns the logits into their own gradient, and gives the loss.
double cross_entropy_backward(Matrix& logits, std::span<const TokenId> targets, float weight) {
  double loss = 0;
  for (Index row = 0; row < logits.rows(); ++row) {
    if (targets[row] == kNoTarget) {
      logits.row(row).setZero();
      continue;
    }
    const float target_logit = logits(row, targets[row]);
    loss += kernels::softmax(row_span(logits, row)) - target_logit;
    logits(row, targets[row]) -= 1;
    logits.row(row) *= weight;
  }
  return loss * weight;
}

/// Adds the penalty's gradient to `d_z`, and sets that of the head's band of W^O. Gives its share of the loss.
double add_penalty(const Transformer& model, const Penalty& penalty, const Matrix& z, Matrix& d_z, Matrix& d_band,
                   ThreadPool& pool) {
  const Config& config = model.config;
  const Index offset = config.head_offset(penalty.head.index);
  const MatrixView own = z.middleCols(offset, config.d_k);
  const Matrix band = model.weights.blocks[penalty.head.block].attention.output.weight.read_block(
      {offset, 0, config.d_k, config.d_model});
  const Matrix contribution = product(own, band, pool);
  d_z.middleCols(offset, config.d_k) +=
      2 * (penalty.on_activation * own + penalty.on_contribution * product_with_transpose(contribution, band, pool));
  d_band = 2 * penalty.on_contribution * transpose_product(own, contribution, pool);
  return penalty.on_activation * own.squaredNorm() + penalty.on_contribution * contribution.squaredNorm();
}

}  // namespace

LossAndGradient loss_and_gradient(const Transformer& model, const Batch& batch, std::span<const TokenId> targets,
                                  float weight, const Compute& compute, const Penalty& penalty) {
  StoppableRecorder recorder(model.config, batch.sequences(), compute.stop);
  const Interventions none;
  const Pass pass{model, batch, none, recorder, compute};
  Matrix d_logits = logits_of(model, forward(pass), compute.pool);
  LossAndGradient result{cross_entropy_backward(d_logits, targets, weight), {}};

  const Penalty weighted{penalty.head, weight * penalty.on_activation, weight * penalty.on_contribution};
  Matrix d_band;
  result.gradient = weight_gradients(pass, recorder.layers, d_logits, [&](int layer, Hook hook, Matrix& gradient) {
    if (hook == Hook::z && layer == penalty.head.block && penalty.on_activation + penalty.on_contribution > 0)
      result.loss += add_penalty(model, weighted, recorder.layers[layer][hook], gradient, d_band, compute.pool);
  });
  Matrix& d_w_o = result.gradient.blocks[penalty.head.block].attention.output.weight;
  if (d_band.size() > 0) d_w_o.middleRows(model.config.head_offset(penalty.head.index), d_band.rows()) += d_band;
  return result;
}

}  // namespace llmx::sandbox
