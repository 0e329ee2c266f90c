#pragma once

#include <cstdint>
#include <span>

#include "core/math/matrix.hpp"
#include "core/math/thread_pool.hpp"

namespace llmx {

enum class Activation : std::uint8_t { gelu_tanh, gelu_exact, relu, silu };

inline std::span<float> row_span(Matrix& values, Index row) {
  return {values.row(row).data(), static_cast<std::size_t>(values.cols())};
}

/// Each row becomes weights that sum to 1; −∞ becomes exactly 0.
Matrix softmax_rows(Matrix scores);

Matrix activate(Activation activation, Matrix values, ThreadPool& pool);

/// Each row gets mean 0 and variance 1, and is then scaled and shifted.
Matrix layer_norm(const MatrixView& x, const Matrix& scale, const Matrix& shift, float epsilon);

}  // namespace llmx
