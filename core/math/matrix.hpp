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

/// The diagonals of a matrix on which col − row is from `lowest` to `highest`. The cells outside them are masked.
struct Diagonals {
  static constexpr Index kEndless = 1 << 30;
  Index lowest = -kEndless, highest = kEndless;

  static constexpr Diagonals causal() { return {.highest = 0}; }
  bool hides(Index row, Index col) const { return col - row < lowest || col - row > highest; }
  /// For the part of the matrix that starts at that cell.
  Diagonals from(Index row, Index col) const {
    return {lowest == -kEndless ? lowest : lowest + row - col, highest == kEndless ? highest : highest + row - col};
  }
  bool operator==(const Diagonals&) const = default;
};

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

inline float largest_magnitude(const MatrixView& values) {
  return values.size() == 0 ? 0.0F : values.cwiseAbs().maxCoeff();
}

}  // namespace llmx
