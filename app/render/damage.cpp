#include "app/render/damage.hpp"

#include <bit>

namespace llmx {
namespace {

constexpr float kDamageTile = 64;  // pixels

std::uint64_t hash_of(std::uint64_t before, std::initializer_list<float> numbers) {
  for (const float number : numbers) {
    before = (before ^ std::bit_cast<std::uint32_t>(number)) * 0x9E3779B97F4A7C15ULL;
    before ^= before >> 29U;
  }
  return before;
}

std::uint64_t hash_of(const Vertex& vertex) {
  return hash_of(std::uint64_t{vertex.color} << 32U, {vertex.position.x, vertex.position.y, vertex.uv.x, vertex.uv.y});
}

std::uint64_t hash_of(const Mesh::Batch& batch) {
  const Rect& clip = batch.clip;
  std::uint64_t hash = hash_of(batch.texture << 32U, {clip.x, clip.y, clip.w, clip.h});
  if (!batch.shading) return hash;
  const auto& [scale, gain, mask, masked] = *batch.shading;
  for (const Color& color : {scale.negative, scale.zero, scale.positive, masked})
    hash = hash_of(hash, {color.r, color.g, color.b, color.a});
  return hash_of(hash, {scale.limit, scale.root(), gain, mask[0], mask[1], mask[2], mask[3]});
}

/// Calls visit(its three indices, the part of the screen that it can touch) for each triangle that reaches into `clip`.
template <class Visit>
void for_each_triangle(const Mesh& mesh, const Mesh::Batch& batch, const Rect& clip, const Visit& visit) {
  const Vertex* vertices = mesh.vertices.data() + batch.first_vertex;
  for (std::size_t i = 0; i < batch.indices; i += 3) {
    const std::uint16_t* corners = mesh.indices.data() + batch.first_index + i;
    const Vec2 a = vertices[corners[0]].position;
    const Vec2 b = vertices[corners[1]].position;
    const Vec2 c = vertices[corners[2]].position;
    const Rect bounds = Rect::between(std::min(a.x, std::min(b.x, c.x)), std::min(a.y, std::min(b.y, c.y)),
                                      std::max(a.x, std::max(b.x, c.x)), std::max(a.y, std::max(b.y, c.y)))
                            .intersect(clip);
    if (!bounds.empty()) visit(corners, bounds);
  }
}

/// Adds a run of tiles, joined to the region above it if they are equally wide.
void add_run(std::vector<Rect>& regions, const Rect& run) {
  const auto above = std::ranges::find_if(
      regions, [&](const Rect& other) { return other.x == run.x && other.w == run.w && other.bottom() == run.y; });
  if (above == regions.end()) {
    regions.push_back(run);
  } else {
    above->h += run.h;
  }
}

}  // namespace

std::vector<Rect> DamageTracker::compare(const Mesh& frame, Vec2 size) {
  const Rect screen{0, 0, size.x, size.y};
  const auto tile_at = [](float position) { return static_cast<int>(position / kDamageTile); };
  const std::size_t columns = tile_at(size.x) + 1;
  std::vector<std::uint64_t> tiles(columns * (tile_at(size.y) + 1));

  std::vector<std::uint64_t> prints(frame.vertices.size());
  std::ranges::transform(frame.vertices, prints.begin(), [](const Vertex& vertex) { return hash_of(vertex); });
  for (const Mesh::Batch& batch : frame.batches) {
    const std::uint64_t state = hash_of(batch);
    const std::uint64_t* own = prints.data() + batch.first_vertex;
    for_each_triangle(
        frame, batch, batch.clip.intersect(screen), [&](const std::uint16_t* corners, const Rect& bounds) {
          const std::uint64_t print = state + own[corners[0]] + 3 * own[corners[1]] + 5 * own[corners[2]];
          for (int row = tile_at(bounds.y); row <= tile_at(std::min(bounds.bottom(), size.y)); ++row) {
            for (int column = tile_at(bounds.x); column <= tile_at(std::min(bounds.right(), size.x)); ++column)
              tiles[row * columns + column] = tiles[row * columns + column] * 31 + print;
          }
        });
  }

  std::vector<Rect> regions;
  const auto changed = [&](std::size_t at) { return size != size_ || tiles[at] != tiles_[at]; };
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    if (!changed(tile)) continue;
    const std::size_t first = tile;
    const std::size_t row = tile / columns;
    while ((tile + 1) % columns != 0 && changed(tile + 1)) ++tile;
    add_run(regions,
            {kDamageTile * (first % columns), kDamageTile * row, kDamageTile * (tile + 1 - first), kDamageTile});
  }
  tiles_ = std::move(tiles);
  size_ = size;
  return regions;
}

void keep_inside(Mesh& frame, const std::vector<Rect>& regions) {
  std::vector<Mesh::Batch> batches;
  std::vector<std::uint16_t> indices;
  indices.reserve(frame.indices.size());
  std::vector<std::vector<std::uint16_t>> inside(regions.size());
  for (const Mesh::Batch& batch : frame.batches) {
    for_each_triangle(frame, batch, batch.clip, [&](const std::uint16_t* corners, const Rect& bounds) {
      // Regions come in the order of their tops.
      for (std::size_t i = 0; i < regions.size() && regions[i].y < bounds.bottom(); ++i) {
        const Rect& region = regions[i];
        if (bounds.y < region.bottom() && bounds.x < region.right() && region.x < bounds.right())
          inside[i].insert(inside[i].end(), corners, corners + 3);
      }
    });
    for (std::size_t i = 0; i < regions.size(); ++i) {
      if (inside[i].empty()) continue;
      Mesh::Batch& part = batches.emplace_back(batch);
      part.clip = batch.clip.intersect(regions[i]);
      part.first_index = indices.size();
      part.indices = inside[i].size();
      indices.insert(indices.end(), inside[i].begin(), inside[i].end());
      inside[i].clear();
    }
  }
  frame.batches = std::move(batches);
  frame.indices = std::move(indices);
}

}  // namespace llmx
