#pragma once

#include "app/render/bitmap_textures.hpp"
#include "app/render/fonts.hpp"
#include "app/render/glyph_atlas.hpp"
#include "app/render/heatmap_tiles.hpp"

namespace llmx {

// What pixels and vectors must agree on. Lengths are in pixels.
bool is_painted(const Element& element);
Rect snapped(const Rect& rect, float scale);
Rect clip_of(const Element& element, float scale);
float stroke_pixels(const Box& box, float scale);
std::vector<Rect> dashes_around(const Rect& rect, float width, float scale);
/// Where the text's baseline starts.
Vec2 origin_of(const Element& element, const Text& text, float scale);

/// Turns Drawings into triangles, at the fonts' scale. The window and PNG files both show those.
class Painter {
 public:
  Painter(Fonts& fonts, TextureStore& store, Index cells_per_frame = HeatmapTiles::kAllAtOnce)
      : fonts_(fonts), glyphs_(store), heatmaps_(store, cells_per_frame), bitmaps_(store) {}

  /// `density` is the display's own pixels for each of ours, where the desktop scales the window up.
  Mesh paint(const Drawing& drawing, float density = 1);
  /// Call it once a frame is on screen.
  void end_frame();
  /// Whether the last frame lacked part of a large matrix, so that another should follow.
  bool is_behind() const { return heatmaps_.is_behind(); }

 private:
  Fonts& fonts_;
  GlyphAtlas glyphs_;
  HeatmapTiles heatmaps_;
  BitmapTextures bitmaps_;
};

}  // namespace llmx
