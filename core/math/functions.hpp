#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/math/matrix.hpp"
#include "core/math/thread_pool.hpp"

namespace llmx {

enum class Activation : std::uint8_t { gelu_tanh, gelu_exact, relu, silu, tanh };

/// In the order of the enum, as the command line and saved state spell them. Only classifiers use tanh.
constexpr std::array<std::string_view, 4> kActivationNames = {"gelu", "gelu-exact", "relu", "silu"};

std::optional<Activation> activation_named(std::string_view name);

inline std::span<float> row_span(Matrix& values, Index row) {
  return {values.row(row).data(), static_cast<std::size_t>(values.cols())};
}

inline std::span<const float> row_span(const Matrix& values, Index row) {
  return {values.row(row).data(), static_cast<std::size_t>(values.cols())};
}

inline std::span<const float> all_values(const Matrix& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

/// Each row becomes weights that sum to 1; −∞ becomes exactly 0.
Matrix softmax_rows(Matrix scores);

float activate(Activation activation, float value);
Matrix activate(Activation activation, Matrix values, ThreadPool& pool);
/// Turns the gradient at the activation's output into that at `input`.
Matrix activate_backward(Activation activation, const Matrix& input, Matrix gradient, ThreadPool& pool);

/// Cell by cell.
Matrix multiply_cells(Matrix values, const Matrix& factors, ThreadPool& pool);

/// Each value x becomes cap · tanh(x / cap), unless the cap is 0.
Matrix capped(Matrix values, float cap);
/// The slope of that, from its results.
Matrix cap_slopes(const MatrixView& results, float cap);

/// Each row gets mean 0 and variance 1, and is then scaled and shifted. `shift` may be empty.
Matrix layer_norm(const MatrixView& x, const Matrix& scale, const Matrix& shift, float epsilon);

/// Each row is divided by its root mean square, and then scaled.
Matrix rms_norm(const MatrixView& x, const Matrix& scale, float epsilon);

}  // namespace llmx
