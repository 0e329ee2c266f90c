#pragma once

#include <span>

#include "app/render/shading.hpp"

namespace llmx {

struct Vertex {
  Vec2 position;  // in pixels
  Vec2 uv;
  Pixel color;
};

/// Textured triangles, back to front. Edges are smoothed by a fringe, one pixel wide, that fades to nothing.
class Mesh {
 public:
  /// Triangles with one texture and one clip. Its indices count from its first vertex.
  struct Batch {
    TextureId texture;
    Rect clip;
    std::size_t first_vertex, first_index;
    std::size_t vertices = 0, indices = 0;
    /// For a texture of values. Such a batch is one rectangle.
    std::optional<Shading> shading = {};
  };
  /// For all that is added from now on.
  void set_clip(const Rect& clip) { clip_ = clip; }

  /// `corners` go clockwise from the one that gets the top left of `part` of the texture.
  void add_image(TextureId texture, const std::array<Vec2, 4>& corners, const Rect& part, Pixel color);
  /// The part of a texture of values that lies `within`, when all of it would fill `rect`.
  void add_values(TextureId texture, const Shading& shading, const Rect& rect, const Rect& within, Pixel tint);
  /// With no fringe, for edges that lie between pixels.
  void add_rectangle(const Rect& rect, Pixel color);
  /// The points go clockwise.
  void fill_convex(std::span<const Vec2> points, Pixel color);
  enum class Ends : std::uint8_t { open, together };
  void stroke(std::span<const Vec2> points, Ends ends, float width, Pixel color);
  /// Each cut across it has four points: the two outer ones are transparent.
  void add_band(std::span<const std::array<Vec2, 4>> cuts, Pixel color);

  /// In front of what is here.
  void append(Mesh other);

  std::vector<Vertex> vertices;
  std::vector<std::uint16_t> indices;
  std::vector<Batch> batches;

 private:
  /// Gives the index of the first.
  unsigned add_vertices(TextureId texture, std::initializer_list<Vertex> added);
  void make_room(TextureId texture, std::size_t count);
  void add_triangle(unsigned a, unsigned b, unsigned c);
  void add_quad(unsigned a, unsigned b, unsigned c, unsigned d);

  Rect clip_ = kEverywhere;
};

std::array<Vec2, 4> corners_of(const Rect& rect);
/// Clockwise.
std::vector<Vec2> rounded_outline(const Rect& rect, float radius);

}  // namespace llmx
