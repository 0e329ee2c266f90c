#include "app/render/heatmap_textures.hpp"

#include <bit>

namespace llmx {
namespace {

/// A power of two for a large reduction, so that a matrix that moves and grows is not reduced anew in every frame.
Index block_size(Index cells, float pixels) {
  const auto size = static_cast<std::uint64_t>(std::ceil(cells / std::max(1.0F, pixels)));
  return std::min(cells, static_cast<Index>(size <= 4 ? size : std::bit_ceil(size)));
}

Image color_cells(const Matrix& values, const Heatmap& heatmap, Index block_rows, Index block_cols) {
  constexpr int kLevels = 128;  // on each side of zero
  std::array<Pixel, 2 * kLevels + 1> table{};
  for (int level = -kLevels; level <= kLevels; ++level) {
    table.at(level + kLevels) = to_pixel(heatmap.scale(heatmap.scale.limit * level / kLevels));
  }
  const float to_level = heatmap.gain * kLevels / heatmap.scale.limit;
  const Pixel masked = to_pixel(heatmap.masked);

  Image image{static_cast<int>(values.cols()), static_cast<int>(values.rows()), {}};
  image.pixels.reserve(values.size());
  for (Index row = 0; row < values.rows(); ++row) {
    for (Index col = 0; col < values.cols(); ++col) {
      const float level = std::clamp(values(row, col) * to_level, -1.0F * kLevels, 1.0F * kLevels);
      const bool hidden = heatmap.mask_above && col * block_cols - ((row + 1) * block_rows - 1) > *heatmap.mask_above;
      image.pixels.push_back(hidden || std::isnan(level) ? masked : table[std::lrint(level) + kLevels]);
    }
  }
  return image;
}

Vec2 far_corner(const Grid& grid, const Matrix& reduced, Index block_rows, Index block_cols) {
  return {1.0F * grid.cols() / (reduced.cols() * block_cols), 1.0F * grid.rows() / (reduced.rows() * block_rows)};
}

}  // namespace

HeatmapTextures::~HeatmapTextures() {
  for (const auto& [key, entry] : entries_) {
    for (const Painting& painting : entry.paintings) store_.destroy(painting.texture);
  }
}

HeatmapTextures::Texture HeatmapTextures::get(const Heatmap& heatmap, float width, float height) {
  const Grid& grid = heatmap.grid;
  const Key key{grid, block_size(grid.rows(), height), block_size(grid.cols(), width)};
  Entry& entry = entries_[key];
  if (entry.reduced.size() == 0) entry.reduced = grid.reduce(key.block_rows, key.block_cols);

  auto painting = std::ranges::find_if(entry.paintings, [&](const Painting& kept) {
    return kept.scale == heatmap.scale && kept.gain == heatmap.gain && kept.mask_above == heatmap.mask_above;
  });
  if (painting == entry.paintings.end()) {
    const TextureId texture =
        store_.create(color_cells(entry.reduced, heatmap, key.block_rows, key.block_cols), Filter::nearest);
    painting = entry.paintings.insert(painting, {heatmap.scale, heatmap.gain, heatmap.mask_above, texture, true});
  }
  painting->used = true;
  return {painting->texture, far_corner(grid, entry.reduced, key.block_rows, key.block_cols)};
}

std::pair<Image, Vec2> heatmap_image(const Heatmap& heatmap, float width, float height) {
  const Index block_rows = block_size(heatmap.grid.rows(), height);
  const Index block_cols = block_size(heatmap.grid.cols(), width);
  const Matrix reduced = heatmap.grid.reduce(block_rows, block_cols);
  return {color_cells(reduced, heatmap, block_rows, block_cols),
          far_corner(heatmap.grid, reduced, block_rows, block_cols)};
}

void HeatmapTextures::drop_unused() {
  for (auto& [key, entry] : entries_) {
    std::erase_if(entry.paintings, [&](const Painting& painting) {
      if (!painting.used) store_.destroy(painting.texture);
      return !painting.used;
    });
    for (Painting& painting : entry.paintings) painting.used = false;
  }
  std::erase_if(entries_, [](const auto& item) { return item.second.paintings.empty(); });
}

}  // namespace llmx
