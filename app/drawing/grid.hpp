#pragma once

#include <memory>

#include "app/drawing/theme.hpp"
#include "core/math/packed_matrix.hpp"

namespace llmx {

/// Part of an activation or a weight, kept alive for as long as it is shown.
class Grid {
 public:
  Grid() = default;
  Grid(const std::shared_ptr<const void>& owner, const Matrix& values);
  Grid(const std::shared_ptr<const void>& owner, const PackedMatrix& values);
  explicit Grid(Matrix values);
  /// Takes no memory, however large.
  static Grid identity(Index size);

  Index rows() const { return transposed_ ? cells_.cols : cells_.rows; }
  Index cols() const { return transposed_ ? cells_.rows : cells_.cols; }
  Grid part(Cells cells) const;
  Grid transposed() const;
  Matrix read() const;
  float at(Index row, Index col) const { return part({row, col, 1, 1}).read()(0, 0); }

  /// One value for each block of cells: the one furthest from zero, so that peaks survive.
  Matrix reduce(Index block_rows, Index block_cols) const;
  /// A round end for a colour scale, which a few outliers do not stretch.
  float typical_limit() const;

  /// Tells one grid from another without keeping its values alive.
  struct Key {
    const void* values = nullptr;
    Cells cells;
    bool transposed = false;

    bool operator==(const Key&) const = default;
  };
  Key key() const { return {owner().get(), cells_, transposed_}; }
  /// Null for an identity. Once it is gone, another grid may come to have the same key.
  std::shared_ptr<const void> owner() const;

  bool operator==(const Grid&) const = default;

 private:
  std::shared_ptr<const Matrix> dense_;
  std::shared_ptr<const PackedMatrix> packed_;
  Cells cells_;
  bool transposed_ = false;
};

/// From a value to its colour. Screen and files both use it.
struct ColorScale {
  float limit = 1;
  Color negative, zero, positive;
  bool from_zero = false;  // runs from 0 to `limit`, not from −limit

  /// How much of the scale follows a square root. Attention is mostly small, and the root lets the eye tell it from 0.
  float root() const { return from_zero ? 0.6F : 0; }
  Color operator()(float value) const;
  bool operator==(const ColorScale&) const = default;
};

ColorScale signed_scale(const Theme& theme, float limit);
ColorScale attention_scale(const Theme& theme, int head);

}  // namespace llmx
