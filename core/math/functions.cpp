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

void activate_span_backward(Activation activation, std::span<const float> input, std::span<float> gradient) {
  switch (activation) {
    case Activation::gelu_tanh: kernels::gelu_backward(input, gradient); break;
    case Activation::gelu_exact: kernels::gelu_exact_backward(input, gradient); break;
    case Activation::relu:
      for (std::size_t at = 0; at < input.size(); ++at) gradient[at] *= input[at] > 0 ? 1 : 0;
      break;
    case Activation::silu: kernels::silu_backward(input, gradient); break;
    case Activation::tanh:
      for (std::size_t at = 0; at < input.size(); ++at) gradient[at] *= 1 - std::pow(std::tanh(input[at]), 2.0F);
      break;
  }
}

/// Calls work(first, count) for each thread's share of `size` values.
template <class Work>
void for_each_span(Index size, ThreadPool& pool, const Work& work) {
  constexpr Index kPerTask = 16384;
  pool.for_each(ceil_div(size, kPerTask), [&](Index task) {
    work(task * kPerTask, static_cast<std::size_t>(std::min(kPerTask, size - task * kPerTask)));
  });
}

}  // namespace

std::optional<Activation> activation_named(std::string_view name) {
  const auto found = std::ranges::find(kActivationNames, name);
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
  for_each_span(values.size(), pool,
                [&](Index first, std::size_t count) { activate_span(activation, {values.data() + first, count}); });
  return values;
}

Matrix activate_backward(Activation activation, const Matrix& input, Matrix gradient, ThreadPool& pool) {
  for_each_span(input.size(), pool, [&](Index first, std::size_t count) {
    activate_span_backward(activation, {input.data() + first, count}, {gradient.data() + first, count});
  });
  return gradient;
}

Matrix multiply_cells(Matrix values, const Matrix& factors, ThreadPool& pool) {
  for_each_span(values.size(), pool, [&](Index first, Index count) {
    Eigen::ArrayXf::Map(values.data() + first, count) *= Eigen::ArrayXf::Map(factors.data() + first, count);
  });
  return values;
}

Matrix capped(Matrix values, float cap) {
  if (cap > 0) values = cap * (values / cap).array().tanh();
  return values;
}

Matrix cap_slopes(const MatrixView& results, float cap) { return 1 - (results / cap).array().square(); }

Matrix layer_norm(const MatrixView& x, const Matrix& scale, const Matrix& shift, float epsilon) {
  return normalize_rows(x, {scale.data(), shift.size() > 0 ? shift.data() : nullptr, epsilon, true});
}

Matrix rms_norm(const MatrixView& x, const Matrix& scale, float epsilon) {
  return normalize_rows(x, {scale.data(), nullptr, epsilon, false});
}

}  // namespace llmx
