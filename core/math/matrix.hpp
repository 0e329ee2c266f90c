#pragma once

#include <Eigen/Core>
#include "core/base/lists.hpp"

namespace llmx {

using Index = Eigen::Index;

/// Row-major, so that a token's vector is contiguous. A bias is a matrix of one row.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A matrix or a block of one, without a copy.
using MatrixView = Eigen::Ref<const Matrix, 0, Eigen::OuterStride<>>;

/// A rectangle of cells.
struct Cells {
  Index row = 0, col = 0, rows = 0, cols = 0;
  bool operator==(const Cells&) const = default;
};

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

inline float largest_magnitude(const MatrixView& values) {
  return values.size() == 0 ? 0.0F : values.cwiseAbs().maxCoeff();
}

}  // namespace llmx
