#include "app/ui/damage.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

namespace llmx {
namespace {

constexpr float kTile = 64;

ImVec4 intersect(const ImVec4& a, const ImVec4& b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::min(a.z, b.z), std::min(a.w, b.w)};
}

bool is_empty(const ImVec4& rect) { return rect.x >= rect.z || rect.y >= rect.w; }

/// Neither may be empty.
bool overlap(const ImVec4& a, const ImVec4& b) { return a.y < b.w && b.y < a.w && a.x < b.z && b.x < a.z; }

template <class T>
std::uint64_t hash_of(const T& value, std::uint64_t before) {
  return before * 0x100000001B3ULL +
         std::hash<std::string_view>()({reinterpret_cast<const char*>(&value), sizeof value});
}

/// Calls visit(its three indices, the part of the screen that it can touch) for each triangle.
template <class Visit>
void for_each_triangle(const ImDrawList& list, const ImDrawCmd& command, const Visit& visit) {
  for (unsigned i = 0; i < command.ElemCount; i += 3) {
    const ImDrawIdx* corners = list.IdxBuffer.Data + command.IdxOffset + i;
    const auto at = [&](int corner) { return list.VtxBuffer.Data[command.VtxOffset + corners[corner]].pos; };
    const auto [left, right] = std::minmax({at(0).x, at(1).x, at(2).x});
    const auto [top, bottom] = std::minmax({at(0).y, at(1).y, at(2).y});
    visit(corners, intersect({left, top, right, bottom}, command.ClipRect));
  }
}

/// Adds a run of tiles, joined to the region above it if they are equally wide.
void add_run(std::vector<ImVec4>& regions, const ImVec4& run) {
  const auto above = std::ranges::find_if(
      regions, [&](const ImVec4& other) { return other.x == run.x && other.z == run.z && other.w == run.y; });
  if (above == regions.end()) {
    regions.push_back(run);
  } else {
    above->w = run.w;
  }
}

}  // namespace

std::vector<ImVec4> DamageTracker::compare(const ImDrawData& frame) {
  const ImVec4 screen{0, 0, frame.DisplaySize.x, frame.DisplaySize.y};
  const auto tile_at = [](float position) { return static_cast<std::size_t>(position / kTile); };
  const std::size_t columns = tile_at(screen.z) + 1;
  std::vector<std::uint64_t> tiles(columns * (tile_at(screen.w) + 1));
  for (const ImDrawList* list : frame.CmdLists) {
    for (const ImDrawCmd& command : list->CmdBuffer) {
      const std::uint64_t state = hash_of(command.ClipRect, hash_of(command.TexRef, 0));
      for_each_triangle(*list, command, [&](const ImDrawIdx* corners, ImVec4 bounds) {
        bounds = intersect(bounds, screen);
        if (is_empty(bounds)) return;
        const ImDrawVert* vertices = list->VtxBuffer.Data + command.VtxOffset;
        const std::uint64_t print =
            hash_of(std::array{vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]}, state);
        for (std::size_t row = tile_at(bounds.y); row <= tile_at(bounds.w); ++row) {
          for (std::size_t column = tile_at(bounds.x); column <= tile_at(bounds.z); ++column) {
            tiles[row * columns + column] = tiles[row * columns + column] * 31 + print;
          }
        }
      });
    }
  }

  const bool resized = size_.x != screen.z || size_.y != screen.w;
  std::vector<ImVec4> regions;
  for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
    const auto changed = [&](std::size_t at) { return resized || tiles[at] != tiles_[at]; };
    if (!changed(tile)) continue;
    const std::size_t first = tile;
    const std::size_t row = tile / columns;
    while ((tile + 1) % columns != 0 && changed(tile + 1)) ++tile;
    add_run(regions, {kTile * (first % columns), kTile * row, kTile * (tile % columns + 1), kTile * (row + 1)});
  }
  tiles_ = std::move(tiles);
  size_ = frame.DisplaySize;
  return regions;
}

void keep_inside(ImDrawData& frame, const std::vector<ImVec4>& regions) {
  for (ImDrawList* list : frame.CmdLists) {
    ImVector<ImDrawCmd> commands;
    ImVector<ImDrawIdx> indices;
    std::vector<std::vector<ImDrawIdx>> inside(regions.size());
    for (const ImDrawCmd& command : list->CmdBuffer) {
      for_each_triangle(*list, command, [&](const ImDrawIdx* corners, const ImVec4& bounds) {
        if (is_empty(bounds)) return;
        // Regions come in the order of their tops.
        for (std::size_t i = 0; i < regions.size() && regions[i].y < bounds.w; ++i) {
          if (overlap(bounds, regions[i])) inside[i].insert(inside[i].end(), corners, corners + 3);
        }
      });
      for (std::size_t i = 0; i < regions.size(); ++i) {
        if (inside[i].empty()) continue;
        commands.push_back(command);
        commands.back().ClipRect = intersect(command.ClipRect, regions[i]);
        commands.back().IdxOffset = indices.Size;
        commands.back().ElemCount = inside[i].size();
        for (const ImDrawIdx index : inside[i]) indices.push_back(index);
        inside[i].clear();
      }
    }
    list->CmdBuffer.swap(commands);
    list->IdxBuffer.swap(indices);
  }
}

}  // namespace llmx
