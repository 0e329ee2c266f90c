#pragma once

#include <map>
#include <unordered_map>

#include "app/render/mesh.hpp"
#include "app/render/texel_layout.hpp"

namespace llmx {

/// Keeps the values of matrices as float textures: in tiles, and only at the levels of detail that come into view.
/// Colours are the shader's work, so a change of gain or scale, or a move, makes no new texture.
class HeatmapTiles {
 public:
  static constexpr Index kTileSide = 256;  // texels
  /// For tiles that have left the screen. Those on it take about four bytes for each pixel that they cover.
  static constexpr std::size_t kMostSpareBytes = std::size_t{32} << 20U;
  static constexpr Index kAllAtOnce = std::numeric_limits<Index>::max();

  /// A frame reads about `cells_per_frame` cells for new tiles. Until those are ready, another level stands in.
  HeatmapTiles(TextureStore& store, Index cells_per_frame)
      : store_(store), cells_per_frame_(cells_per_frame), cells_left_(cells_per_frame) {}
  ~HeatmapTiles();
  HeatmapTiles(const HeatmapTiles&) = delete;
  HeatmapTiles& operator=(const HeatmapTiles&) = delete;

  /// Adds the part of the heatmap that lies in `clip`. Both rectangles are in pixels.
  void paint(Mesh& mesh, const Heatmap& heatmap, const Rect& rect, const Rect& clip, Pixel tint);
  /// Call it once a frame is on screen.
  void end_frame();
  /// Whether the last frame lacked tiles, so that another should follow.
  bool is_behind() const { return was_behind_; }

 private:
  struct TileKey {
    Block block;
    Index row, col;  // of its first texel

    auto operator<=>(const TileKey&) const = default;
  };
  struct Tile {
    Matrix values;  // only until they have all been read
    Index rows_read = 0;
    std::optional<TextureId> texture;
    std::size_t bytes = 0;
    std::uint64_t last_frame = 0;
  };
  struct Entry {
    std::optional<std::weak_ptr<const void>> owner;
    std::optional<Block> last_whole;  // the level at which nothing in view was missing
    std::map<TileKey, Tile> tiles;

    bool is_dead() const { return owner && owner->expired(); }
  };
  struct KeyHash {
    std::size_t operator()(const Grid::Key& key) const;
  };

  Entry& entry_for(const Grid& grid);
  /// Reads on for as long as the frame has cells left, or to the end if it `cannot_wait`.
  void fill(Tile& tile, const TexelLayout& layout, const Cells& texels, bool cannot_wait);
  void drop_oldest_spare_tiles();
  void release(Tile& tile);

  TextureStore& store_;
  Index cells_per_frame_, cells_left_;
  std::unordered_map<Grid::Key, Entry, KeyHash> entries_;
  std::uint64_t frame_ = 1;
  bool lacks_tiles_ = false, was_behind_ = false;
};

}  // namespace llmx
