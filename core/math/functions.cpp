#include "core/math/functions.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/kernels.hpp"

namespace llmx {
namespace {

Matrix normalize_rows(const MatrixView& x, const kernels::NormWeights& weights) {
  Matrix normed(x.rows(), x.cols());
  for (Index row = 0; row < x.rows(); ++row)
    kernels::normalize({x.row(row).data(), static_cast<std::size_t>(x.cols())}, weights, &normed(row, 0));
  return normed;
}

void activate_span(Activation activation, std::span<float> values) {
  switch (activation) {
    case Activation::gelu_tanh: kernels::gelu(values); break;
    case Activation::gelu_exact: kernels::gelu_exact(values); break;
    case Activation::relu:
      for (float& x : values) x = std::max(x, 0.0F);
      break;
    case Activation::silu: kernels::silu(values); break;
    case Activation::tanh:
      for (float& x : values) x = std::tanh(x);
      break;
  }
}

}  // namespace

std::optional<Activation> activation_named(std::string_view name) {
  const auto* found = std::ranges::find(kActivationNames, name);
  return found == kActivationNames.end() ? std::nullopt
                                         : std::optional(static_cast<Activation>(found - kActivationNames.begin()));
}

Matrix softmax_rows(Matrix scores) {
  for (Index row = 0; row < scores.rows(); ++row) kernels::softmax(row_span(scores, row));
  return scores;
}

float activate(Activation activation, float value) {
  activate_span(activation, {&value, 1});
  return value;
}

Matrix activate(Activation activation, Matrix values, ThreadPool& pool) {
  constexpr Index kPerTask = 16384;
  pool.for_each((values.size() + kPerTask - 1) / kPerTask, [&](Index task) {
    const Index first = task * kPerTask;
    activate_span(activation, {values.data() + first, values.data() + std::min(values.size(), first + kPerTask)});
  });
  return values;
}

Matrix layer_norm(const MatrixView& x, const Matrix& scale, const Matrix& shift, float epsilon) {
  return normalize_rows(x, {scale.data(), shift.data(), epsilon});
}

Matrix rms_norm(const MatrixView& x, const Matrix& scale, float epsilon) {
  return normalize_rows(x, {scale.data(), nullptr, epsilon});
}

}  // namespace llmx
