#pragma once

#include "core/model/trace.hpp"

/// Gradients of activations, for every family. Training's gradients of weights are in sandbox/backward.hpp.
namespace llmx {

/// Whether the backward pass needs that activation of the forward one. It also needs every pattern.
bool is_needed_for_gradients(const Config& config, Hook hook);

/// Is shown the gradient at each activation, as its edits left it. What it changes there goes on to the earlier ones.
using GradientListener = std::function<void(int layer, Hook hook, Matrix& gradient)>;

/// From the gradient at the stream after the last block, [tokens, d_model], back to the input of layer `first`. `kept`
/// is what `pass` showed its observer. The tokens of the pass's past count as constants.
void run_backward(const Pass& pass, std::span<const LayerTrace> kept, Matrix gradient, const GradientListener& listener,
                  int first = 0);

/// For each row of logits: the columns of the unembedding, weighted by their probabilities. A log-probability grows
/// along its token's column less this mean.
Matrix mean_output_columns(const Transformer& model, const MatrixView& logits, ThreadPool& pool);

// Each takes the gradient at its output, and gives the gradient at its input.

Matrix normalize_backward(const Config& config, const Norm& norm, const MatrixView& input, Matrix gradient);
/// For read_out(), at those rows of the stream.
Matrix read_out_backward(const Transformer& model, const MatrixView& stream, Matrix gradient, ThreadPool& pool);

struct HeadInputs {
  MatrixView q, k, v;
};
struct HeadGradients {
  Matrix q, k, v;
};
/// For one head and one sequence. `scale` is that of the scores.
HeadGradients attend_backward(const HeadInputs& inputs, const Matrix& pattern, float scale, const MatrixView& d_z,
                              ThreadPool& pool);

}  // namespace llmx
