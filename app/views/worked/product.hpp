#pragma once

#include "app/views/worked/number_table.hpp"

namespace llmx {

/// One row times a matrix. The row stands upright beside the matrix, so that each of its numbers is level with the
/// weights that it multiplies. The products then fall down their columns, and add up in the result.
struct Product {
  TensorView row, result;  // [1, n] and [1, m]
  NumberTable weights;     // [n, m], whose place and folds are those of the whole
  /// Where a number of the row comes from.
  std::function<Rect(Index)> source;
  /// W^O has a band for each head, under its gain.
  bool has_bands = false;

  /// Left of the weights: for the row, its names and the sign.
  static constexpr float kRowRoom = 116;

  Rect result_place() const { return {weights.corner.x, weights.cells().bottom() + 22, weights.cells().w, 36}; }
  Rect row_place() const { return {weights.corner.x - 72, weights.corner.y, 50, weights.cells().h}; }
};

void draw_product(Stage& stage, const Product& product, float t);

/// Such as "4 × 2 + 1 × (−4)". Pairs whose first number is 0 are left out.
std::string spell_products(const MatrixView& left, const MatrixView& right);

}  // namespace llmx
