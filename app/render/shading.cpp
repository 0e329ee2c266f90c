#include "app/render/shading.hpp"

namespace llmx {

Shading shading_of(const Heatmap& heatmap, Block block, const Cells& texels) {
  Shading shading{.scale = heatmap.scale, .gain = heatmap.gain, .masked = heatmap.masked};
  if (heatmap.mask_above) {
    // A block's most open cell is in its first column and its last row.
    const Index first = texels.col * block.cols - ((texels.row + 1) * block.rows - 1) - *heatmap.mask_above;
    shading.mask = {static_cast<float>(block.cols), static_cast<float>(-block.rows), static_cast<float>(first)};
  }
  return shading;
}

Image shade(const Matrix& values, const Shading& shading) {
  const auto [per_column, per_row, first] = shading.mask;
  Image image{static_cast<int>(values.cols()), static_cast<int>(values.rows()), {}};
  image.pixels.reserve(values.size());
  for (Index row = 0; row < values.rows(); ++row) {
    for (Index col = 0; col < values.cols(); ++col) {
      const float value = shading.gain * values(row, col);
      const bool is_masked = per_column * col + per_row * row + first > 0 || std::isnan(value);
      image.pixels.push_back(to_pixel(is_masked ? shading.masked : shading.scale(value)));
    }
  }
  return image;
}

}  // namespace llmx
