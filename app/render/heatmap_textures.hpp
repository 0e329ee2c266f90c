#pragma once

#include <unordered_map>

#include "app/drawing/drawing.hpp"
#include "app/render/image.hpp"

namespace llmx {

/// The image that a heatmap of that many pixels is drawn from, and the share of it that the cells take.
std::pair<Image, Vec2> heatmap_image(const Heatmap& heatmap, float width, float height);

/// Turns heatmaps into textures, and keeps those that the last frames used.
class HeatmapTextures {
 public:
  struct Texture {
    TextureId id;
    Vec2 end;  // the texture coordinates of the last cell's far corner
  };

  explicit HeatmapTextures(TextureStore& store) : store_(store) {}
  ~HeatmapTextures();
  HeatmapTextures(const HeatmapTextures&) = delete;
  HeatmapTextures& operator=(const HeatmapTextures&) = delete;

  /// With at most one texel for each of the pixels that it will cover.
  Texture get(const Heatmap& heatmap, float width, float height);
  /// Call it once a frame is on screen.
  void drop_unused();

 private:
  struct Key {
    Grid grid;
    Index block_rows, block_cols;
    bool operator==(const Key&) const = default;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const { return key.grid.hash() + key.block_rows * 8191 + key.block_cols; }
  };
  struct Painting {
    ColorScale scale;
    float gain;
    std::optional<Index> mask_above;
    TextureId texture;
    bool used;
  };
  /// Reducing is the slow part, so a change of gain or scale only colours the same values again.
  struct Entry {
    Matrix reduced;
    std::vector<Painting> paintings;
  };

  TextureStore& store_;
  std::unordered_map<Key, Entry, Hash> entries_;
};

}  // namespace llmx
