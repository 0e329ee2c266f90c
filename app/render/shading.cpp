#include "app/render/shading.hpp"

namespace llmx {

Shading shading_of(const Heatmap& heatmap, Block block, const Cells& texels) {
  Shading shading{.scale = heatmap.scale, .gain = heatmap.gain, .masked = heatmap.masked};
  if (heatmap.open == Diagonals()) return shading;
  // A block is open if its first column is in its last row, or its last column in its first.
  const Diagonals open = heatmap.open.from(texels.row * block.rows, texels.col * block.cols);
  shading.mask = {static_cast<float>(block.cols), static_cast<float>(-block.rows),
                  static_cast<float>(open.lowest - (block.cols - 1)),
                  static_cast<float>(open.highest + block.rows - 1)};
  return shading;
}

Image shade(const Matrix& values, const Shading& shading) {
  const auto [per_column, per_row, lowest, highest] = shading.mask;
  Image image{static_cast<int>(values.cols()), static_cast<int>(values.rows()), {}};
  image.pixels.reserve(values.size());
  for (Index row = 0; row < values.rows(); ++row) {
    for (Index col = 0; col < values.cols(); ++col) {
      const float value = shading.gain * values(row, col);
      const float diagonal = per_column * col + per_row * row;
      const bool is_masked = diagonal < lowest || diagonal > highest || std::isnan(value);
      image.pixels.push_back(to_pixel(is_masked ? shading.masked : shading.scale(value)));
    }
  }
  return image;
}

}  // namespace llmx
