#include "app/render/texel_layout.hpp"

#include <bit>

namespace llmx {
namespace {

/// A power of two for a large reduction, so that a matrix that moves and grows is not reduced anew in every frame.
Index block_size(Index cells, float pixels) {
  const auto size = static_cast<std::uint64_t>(std::ceil(cells / std::max(1.0F, pixels)));
  return std::min(cells, static_cast<Index>(size <= 4 ? size : std::bit_ceil(size)));
}

/// One side of a matrix. Doubles keep its far end exact when that lies a million pixels from its start.
struct MatrixSide {
  double start, texel_pixels;

  MatrixSide(float first_pixel, float pixels, Index cells, Index block)
      : start(first_pixel), texel_pixels(static_cast<double>(pixels) * block / cells) {}

  double texel_at(float pixel) const { return (pixel - start) / texel_pixels; }
  float pixel_at(Index texel) const { return static_cast<float>(start + texel_pixels * texel); }
};

}  // namespace

TexelLayout::TexelLayout(const Grid& grid, const Rect& rect)
    : TexelLayout(grid, rect, {block_size(grid.rows(), rect.h), block_size(grid.cols(), rect.w)}) {}

Cells TexelLayout::texels_in(const Rect& visible) const {
  const auto range = [](const MatrixSide& side, float from, float to, Index count) {
    const Index first = std::clamp<Index>(static_cast<Index>(std::floor(side.texel_at(from))), 0, count - 1);
    return std::pair(first,
                     std::clamp<Index>(static_cast<Index>(std::ceil(side.texel_at(to))), first + 1, count) - first);
  };
  const auto [row, height] = range({rect_.y, rect_.h, grid_.rows(), block_.rows}, visible.y, visible.bottom(), rows());
  const auto [col, width] = range({rect_.x, rect_.w, grid_.cols(), block_.cols}, visible.x, visible.right(), cols());
  return {row, col, height, width};
}

Rect TexelLayout::place_of(const Cells& texels) const {
  const MatrixSide down(rect_.y, rect_.h, grid_.rows(), block_.rows);
  const MatrixSide across(rect_.x, rect_.w, grid_.cols(), block_.cols);
  return Rect::between(across.pixel_at(texels.col), down.pixel_at(texels.row),
                       across.pixel_at(texels.col + texels.cols), down.pixel_at(texels.row + texels.rows));
}

Matrix TexelLayout::peaks(const Cells& texels) const {
  const Index row = texels.row * block_.rows;
  const Index col = texels.col * block_.cols;
  return grid_
      .part({row, col, std::min(texels.rows * block_.rows, grid_.rows() - row),
             std::min(texels.cols * block_.cols, grid_.cols() - col)})
      .reduce(block_.rows, block_.cols);
}

}  // namespace llmx
