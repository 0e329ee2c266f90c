#include "app/render/painter.hpp"

namespace llmx {
namespace {

struct ElementPainter {
  const Element& element;
  Mesh& mesh;
  Fonts& fonts;
  GlyphAtlas& glyphs;
  HeatmapTiles& heatmaps;
  BitmapTextures& bitmaps;
  float density;
  float scale = fonts.scale();
  Rect rect = snapped(element.rect, scale);

  Pixel pixel(const Color& color) const { return to_pixel(color.faded(element.opacity)); }
  Vec2 inside(float x, float y) const {
    return Vec2{element.rect.x + x * element.rect.w, element.rect.y + y * element.rect.h} * scale;
  }

  void operator()(const Box& box) const {
    if (element.rect.empty()) return;
    // A hairline never falls between two pixels.
    const Rect whole{rect.x, rect.y, std::max(rect.w, 1.0F), std::max(rect.h, 1.0F)};
    const float radius = box.radius * scale;
    if (box.fill.a > 0 && radius < 0.5F) mesh.add_rectangle(whole, pixel(box.fill));
    if (box.fill.a > 0 && radius >= 0.5F) mesh.fill_convex(rounded_outline(whole, radius), pixel(box.fill));
    if (box.stroke.a <= 0) return;
    const float width = stroke_pixels(box, scale);
    if (box.dashed) {
      for (const Rect& dash : dashes_around(whole, width, scale)) mesh.add_rectangle(dash, pixel(box.stroke));
    } else if (radius < 0.5F && width == 1) {
      Rect inside = whole;
      for (const Rect& side : {inside.take_top(1), inside.take_bottom(1), inside.take_left(1), inside.take_right(1)}) {
        if (!side.intersect(whole).empty()) mesh.add_rectangle(side, pixel(box.stroke));
      }
    } else {
      mesh.stroke(rounded_outline(whole.inset(0.5F), radius), Mesh::Ends::together, width, pixel(box.stroke));
    }
  }

  void operator()(const Text& text) const {
    const Vec2 origin = origin_of(element, text, scale);
    const Pixel color = pixel(text.color);
    for (const PlacedRun& run : fonts.lay_out(text.text, text.size, text.face)) {
      for (const ShapedRun::Glyph& glyph : run.shaped.glyphs) {
        const GlyphAtlas::Sprite& sprite = glyphs.get(*run.shaped.typeface, glyph.id, run.em * density);
        if (sprite.rect.empty()) continue;
        std::array<Vec2, 4> corners = corners_of(sprite.rect);
        for (Vec2& corner : corners) {
          const Vec2 level = run.place_of(glyph) + corner * (1 / density);
          corner = origin + (text.vertical ? Vec2{level.y, -level.x} : level);
        }
        mesh.add_image(sprite.texture, corners, sprite.part, color);
      }
    }
  }

  void operator()(const Path& path) const {
    std::vector<Vec2> points = path.points;
    for (Vec2& point : points) point = inside(point.x, point.y);
    if (path.fill.a > 0) mesh.fill_convex(points, pixel(path.fill));
    if (path.stroke.a > 0) mesh.stroke(points, Mesh::Ends::open, path.width * scale, pixel(path.stroke));
  }

  void operator()(const Ribbon& ribbon) const {
    constexpr int kSegments = 24;
    const float length = scale * (ribbon.horizontal ? element.rect.w : element.rect.h);
    const float breadth = scale * (ribbon.horizontal ? element.rect.h : element.rect.w);
    if (length < 1 || breadth <= 0) return;
    std::array<std::array<Vec2, 4>, kSegments + 1> cuts;
    for (int cut = 0; cut <= kSegments; ++cut) {
      const float along = 1.0F * cut / kSegments;
      const auto at = [&](float across) { return ribbon.horizontal ? inside(along, across) : inside(across, along); };
      // One pixel at right angles to the edge, however steep that is here.
      const auto fringe = [&](float from, float to) {
        return std::hypot(1.0F, 6 * along * (1 - along) * (to - from) * breadth / length) / breadth;
      };
      const float start = mix(ribbon.from_start, ribbon.to_start, ease(along));
      const float end = mix(ribbon.from_end, ribbon.to_end, ease(along));
      cuts.at(cut) = {at(start - fringe(ribbon.from_start, ribbon.to_start)), at(start), at(end),
                      at(end + fringe(ribbon.from_end, ribbon.to_end))};
    }
    mesh.add_band(cuts, pixel(ribbon.color));
  }

  void operator()(const Heatmap& heatmap) const {
    heatmaps.paint(mesh, heatmap, rect, clip_of(element, scale), pixel({1, 1, 1, 1}));
  }

  void operator()(const Bitmap& bitmap) const {
    mesh.add_image(bitmaps.get(bitmap.image, Vec2{rect.w, rect.h} * density), corners_of(rect), {0, 0, 1, 1},
                   pixel({1, 1, 1, 1}));
  }
};

}  // namespace

bool is_painted(const Element& element) {
  return element.opacity >= 0.004F && !element.clip.intersect(element.rect.inset(-2)).empty();
}

Rect clip_of(const Element& element, float scale) {
  return element.clip == kEverywhere ? kEverywhere : snapped(element.clip, scale);
}

float stroke_pixels(const Box& box, float scale) {
  const float width = std::max(1.0F, std::round(box.stroke_width * scale * 2) / 2);
  return box.dashed || box.stroke_width == 1 ? std::floor(width) : width;
}

std::vector<Rect> dashes_around(const Rect& rect, float width, float scale) {
  const float dash = std::max(1.0F, std::round(3 * scale));
  std::vector<Rect> dashes;
  for (int i = 0; 2 * dash * i < rect.w; ++i) {
    for (const float y : {rect.y, rect.bottom() - width})
      dashes.push_back({rect.x + 2 * dash * i, y, std::min(dash, rect.w - 2 * dash * i), width});
  }
  for (int i = 0; 2 * dash * i < rect.h; ++i) {
    for (const float x : {rect.x, rect.right() - width})
      dashes.push_back({x, rect.y + 2 * dash * i, width, std::min(dash, rect.h - 2 * dash * i)});
  }
  return dashes;
}

Rect snapped(const Rect& rect, float scale) {
  return Rect::between(std::round(rect.x * scale), std::round(rect.y * scale), std::round(rect.right() * scale),
                       std::round(rect.bottom() * scale));
}

Vec2 origin_of(const Element& element, const Text& text, float scale) {
  const Rect& rect = element.rect;
  const float baseline = Text::kBaseline * text.size;
  const Vec2 start = text.vertical ? Vec2{rect.x + baseline, rect.bottom()} : Vec2{rect.x, rect.y + baseline};
  return {std::round(start.x * scale), std::round(start.y * scale)};
}

Mesh Painter::paint(const Drawing& drawing, float density) {
  Mesh mesh;
  constexpr std::size_t kUsualVerticesInElement = 48;
  mesh.vertices.reserve(kUsualVerticesInElement * drawing.elements.size());
  mesh.indices.reserve(3 * mesh.vertices.capacity());
  for (const Element& element : drawing.elements) {
    if (!is_painted(element)) continue;
    mesh.set_clip(clip_of(element, fonts_.scale()));
    std::visit(ElementPainter{element, mesh, fonts_, glyphs_, heatmaps_, bitmaps_, density}, element.shape);
  }
  return mesh;
}

void Painter::end_frame() {
  glyphs_.drop_unused();
  heatmaps_.end_frame();
  bitmaps_.end_frame();
}

}  // namespace llmx
