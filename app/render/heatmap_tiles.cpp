#include "app/render/heatmap_tiles.hpp"

#include <utility>

namespace llmx {
namespace {

constexpr Index kCellsAtATime = 1 << 17;
/// A matrix up to this size is never missing from a frame. An activation is new in every frame of a drag.
constexpr Index kSmallMatrix = 1 << 20;
constexpr std::size_t kBytesOfEmptyTexture = 4096;  // what a driver keeps for any, roughly

/// The texels of each tile that reaches into `visible`.
std::vector<Cells> tiles_in(const TexelLayout& layout, const Rect& visible) {
  constexpr Index kSide = HeatmapTiles::kTileSide;
  const Cells seen = layout.texels_in(visible);
  std::vector<Cells> tiles;
  for (Index row = seen.row / kSide * kSide; row < seen.row + seen.rows; row += kSide) {
    for (Index col = seen.col / kSide * kSide; col < seen.col + seen.cols; col += kSide)
      tiles.push_back({row, col, std::min(kSide, layout.rows() - row), std::min(kSide, layout.cols() - col)});
  }
  return tiles;
}

}  // namespace

HeatmapTiles::~HeatmapTiles() {
  for (auto& [key, entry] : entries_) {
    for (auto& [place, tile] : entry.tiles) release(tile);
  }
}

std::size_t HeatmapTiles::KeyHash::operator()(const Grid::Key& key) const {
  std::size_t hash = std::hash<const void*>()(key.values);
  for (const Index number : {key.cells.row, key.cells.col, key.cells.rows, key.cells.cols})
    hash = hash * 1000003 + number;
  return hash;
}

HeatmapTiles::Entry& HeatmapTiles::entry_for(const Grid& grid) {
  Entry& entry = entries_[grid.key()];
  if (entry.is_dead()) {
    for (auto& [place, tile] : entry.tiles) release(tile);
    entry = {};
  }
  if (!entry.owner && grid.owner()) entry.owner = grid.owner();
  return entry;
}

void HeatmapTiles::fill(Tile& tile, const TexelLayout& layout, const Cells& texels, bool cannot_wait) {
  tile.last_frame = frame_;
  const Index row_cells = layout.block().rows * layout.block().cols * texels.cols;
  while (!tile.texture && (cannot_wait || cells_left_ > 0)) {
    tile.values.resize(texels.rows, texels.cols);
    tile.bytes = kBytesOfEmptyTexture + sizeof(float) * tile.values.size();
    const Index rows = std::min(ceil_div(kCellsAtATime, row_cells), texels.rows - tile.rows_read);
    tile.values.middleRows(tile.rows_read, rows) =
        layout.peaks({texels.row + tile.rows_read, texels.col, rows, texels.cols});
    tile.rows_read += rows;
    cells_left_ -= rows * row_cells;
    if (tile.rows_read == texels.rows) tile.texture = store_.create(std::exchange(tile.values, {}));
  }
}

void HeatmapTiles::paint(Mesh& mesh, const Heatmap& heatmap, const Rect& rect, const Rect& clip, Pixel tint) {
  const Grid& grid = heatmap.grid;
  const Rect visible = rect.intersect(clip);
  if (visible.empty() || grid.rows() * grid.cols() == 0) return;
  Entry& entry = entry_for(grid);

  // Gives whether the tile was there.
  const auto add_tile = [&](const TexelLayout& layout, const Cells& texels, const Rect& within) {
    const auto found = entry.tiles.find({layout.block(), texels.row, texels.col});
    const std::optional<TextureId> texture = found == entry.tiles.end() ? std::nullopt : found->second.texture;
    if (!texture) return false;
    found->second.last_frame = frame_;
    mesh.add_values(*texture, shading_of(heatmap, layout.block(), texels), layout.place_of(texels), within, tint);
    return true;
  };

  const TexelLayout layout(grid, rect);
  const bool cannot_wait = !entry.last_whole && grid.rows() * grid.cols() <= kSmallMatrix;
  bool is_whole = true;
  for (const Cells& texels : tiles_in(layout, visible)) {
    fill(entry.tiles[{layout.block(), texels.row, texels.col}], layout, texels, cannot_wait);
    if (add_tile(layout, texels, visible)) continue;
    is_whole = false;
    if (!entry.last_whole) continue;
    const TexelLayout other(grid, rect, *entry.last_whole);
    const Rect gap = layout.place_of(texels).intersect(visible);
    for (const Cells& others : tiles_in(other, gap)) add_tile(other, others, gap);
  }
  if (is_whole) entry.last_whole = layout.block();
  lacks_tiles_ = lacks_tiles_ || !is_whole;
}

void HeatmapTiles::release(Tile& tile) {
  if (tile.texture) store_.destroy(*tile.texture);
  tile = {};
}

void HeatmapTiles::drop_oldest_spare_tiles() {
  std::vector<Tile*> spare;
  std::size_t bytes = 0;
  for (auto& [key, entry] : entries_) {
    for (auto& [place, tile] : entry.tiles) {
      if (tile.last_frame == frame_) continue;
      if (entry.is_dead()) release(tile);
      spare.push_back(&tile);
      bytes += tile.bytes;
    }
  }
  if (bytes <= kMostSpareBytes) return;
  std::ranges::sort(spare, {}, &Tile::last_frame);
  for (Tile* tile : spare) {
    if (bytes <= kMostSpareBytes) break;
    bytes -= tile->bytes;
    release(*tile);
  }
}

void HeatmapTiles::end_frame() {
  drop_oldest_spare_tiles();
  for (auto& [key, entry] : entries_)
    std::erase_if(entry.tiles, [](const auto& item) { return item.second.bytes == 0; });
  std::erase_if(entries_, [](const auto& item) { return item.second.tiles.empty(); });
  ++frame_;
  cells_left_ = cells_per_frame_;
  was_behind_ = std::exchange(lacks_tiles_, false);
}

}  // namespace llmx
