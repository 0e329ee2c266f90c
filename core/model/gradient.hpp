#pragma once

#include <set>
#include "core/model/trace.hpp"

/// The one backward pass: gradients of activations for every family, and of weights where they are asked for.
namespace llmx {

/// Keeps what a backward pass needs of the forward one, and some more.
class GradientRecorder : public LayerRecorder {
 public:
  GradientRecorder(const Config& config, Index sequences, std::set<Hook> more)
      : LayerRecorder(config, sequences), config_(config), more_(std::move(more)) {}
  void on_activation(int layer, Hook hook, const Matrix& values) override;
  bool wants_directions() const override { return more_.contains(Hook::direction); }

 private:
  const Config& config_;
  std::set<Hook> more_;
};
/// Throws an Error unless a GradientRecorder of that batch, and `more_bytes`, fit in memory.
void require_memory_for_gradients(const Config& config, const Batch& batch, double more_bytes = 0);

/// Is shown the gradient at each activation but scores and patterns, as its edits left it. What it changes there goes
/// on to the earlier ones.
using GradientListener = std::function<void(int layer, Hook hook, Matrix& gradient)>;

/// From the gradient at the stream after the last block, [tokens, d_model], back to the input of layer `first`. `kept`
/// is what `pass` showed its observer. The tokens of the pass's past count as constants.
void run_backward(const Pass& pass, std::span<const LayerTrace> kept, Matrix gradient, const GradientListener& listener,
                  int first = 0);

/// The gradient of every weight, from that at the logits of all tokens. `kept` must have every activation. Throws an
/// Error for a model that is not a plain decoder.
Parameters weight_gradients(const Pass& pass, std::span<const LayerTrace> kept, const Matrix& d_logits,
                            const GradientListener& listener = {});

/// The direction in which read_out() of one row of the stream raises a token's logit: its column of the unembedding,
/// times the slope of any cap. [1, d_model]
Matrix output_column(const Transformer& model, const MatrixView& stream, TokenId token, ThreadPool& pool);
/// For each row of logits: those columns, weighted by their probabilities. A log-probability grows along its token's
/// column less this mean.
Matrix mean_output_columns(const Transformer& model, const MatrixView& logits, ThreadPool& pool);

// Each takes the gradient at its output, and gives the gradient at its input.

Matrix normalize_backward(const Config& config, const Norm& norm, const MatrixView& input, Matrix gradient);
/// For read_out(), at those rows of the stream.
Matrix read_out_backward(const Transformer& model, const MatrixView& stream, Matrix gradient, ThreadPool& pool);

}  // namespace llmx
