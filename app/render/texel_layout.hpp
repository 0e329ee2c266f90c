#pragma once

#include "app/render/shading.hpp"

namespace llmx {

/// Where the texels of a matrix lie on the screen, at one level of detail. The matrix may reach far beyond the screen.
class TexelLayout {
 public:
  /// `rect` is in pixels.
  TexelLayout(const Grid& grid, const Rect& rect, Block block) : grid_(grid), rect_(rect), block_(block) {}
  /// With at most one texel for each pixel, so that none is skipped.
  TexelLayout(const Grid& grid, const Rect& rect);

  Block block() const { return block_; }
  Index rows() const { return ceil_div(grid_.rows(), block_.rows); }
  Index cols() const { return ceil_div(grid_.cols(), block_.cols); }

  /// Those that lie in a part of the screen.
  Cells texels_in(const Rect& visible) const;
  /// The last texels may stand for fewer cells than the others, and then reach beyond the matrix.
  Rect place_of(const Cells& texels) const;
  /// The value furthest from zero in each of them.
  Matrix peaks(const Cells& texels) const;

 private:
  const Grid& grid_;
  Rect rect_;
  Block block_;
};

}  // namespace llmx
