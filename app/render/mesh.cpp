#include "app/render/mesh.hpp"

#include <numbers>

namespace llmx {
namespace {

constexpr std::size_t kMostVerticesInBatch = 60'000;  // for indices of 16 bits

Pixel transparent(Pixel color) { return color & 0x00FFFFFFU; }

/// To the left of the way from one point to the other, which is outwards on a clockwise outline.
Vec2 normal_of(Vec2 from, Vec2 to) {
  const Vec2 along = to - from;
  const float length = std::sqrt(along.x * along.x + along.y * along.y);
  return length > 0 ? Vec2{along.y / length, -along.x / length} : Vec2();
}

/// How a point moves when both of its edges move sideways by one pixel. A sharp corner is kept from reaching far.
Vec2 mitre_at(std::span<const Vec2> points, std::size_t at, Mesh::Ends ends) {
  const std::size_t count = points.size();
  const Vec2 before = normal_of(points[(at + count - 1) % count], points[at]);
  const Vec2 after = normal_of(points[at], points[(at + 1) % count]);
  if (ends == Mesh::Ends::open && at == 0) return after;
  if (ends == Mesh::Ends::open && at + 1 == count) return before;
  const Vec2 mean = (before + after) * 0.5F;
  return mean * (1 / std::max(0.01F, mean.x * mean.x + mean.y * mean.y));
}

}  // namespace

void Mesh::make_room(TextureId texture, std::size_t count) {
  if (batches.empty() || batches.back().texture != texture || batches.back().clip != clip_ || batches.back().shading ||
      batches.back().vertices + count > kMostVerticesInBatch)
    batches.push_back(
        {.texture = texture, .clip = clip_, .first_vertex = vertices.size(), .first_index = indices.size()});
}

unsigned Mesh::add_vertices(TextureId texture, std::initializer_list<Vertex> added) {
  make_room(texture, added.size());
  for (const Vertex& vertex : added) vertices.push_back(vertex);
  batches.back().vertices += added.size();
  return batches.back().vertices - added.size();
}

void Mesh::add_triangle(unsigned a, unsigned b, unsigned c) {
  indices.push_back(a);
  indices.push_back(b);
  indices.push_back(c);
  batches.back().indices += 3;
}

void Mesh::add_quad(unsigned a, unsigned b, unsigned c, unsigned d) {
  add_triangle(a, b, c);
  add_triangle(a, c, d);
}

void Mesh::add_image(TextureId texture, const std::array<Vec2, 4>& corners, const Rect& part, Pixel color) {
  const std::array<Vec2, 4> uv = corners_of(part);
  const unsigned first = add_vertices(
      texture,
      {{corners[0], uv[0], color}, {corners[1], uv[1], color}, {corners[2], uv[2], color}, {corners[3], uv[3], color}});
  add_quad(first, first + 1, first + 2, first + 3);
}

void Mesh::add_values(TextureId texture, const Shading& shading, const Rect& rect, const Rect& within, Pixel tint) {
  const Rect shown = rect.intersect(within);
  if (shown.empty()) return;
  add_image(texture, corners_of(shown),
            {(shown.x - rect.x) / rect.w, (shown.y - rect.y) / rect.h, shown.w / rect.w, shown.h / rect.h}, tint);
  batches.back().shading = shading;
}

void Mesh::append(Mesh other) {
  if (batches.empty()) return std::swap(*this, other);
  for (Batch batch : other.batches) {
    batch.first_vertex += vertices.size();
    batch.first_index += indices.size();
    batches.push_back(batch);
  }
  vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
  indices.insert(indices.end(), other.indices.begin(), other.indices.end());
}

void Mesh::add_rectangle(const Rect& rect, Pixel color) { add_image(kNoTexture, corners_of(rect), {}, color); }

void Mesh::fill_convex(std::span<const Vec2> points, Pixel color) {
  const auto count = static_cast<unsigned>(points.size());
  if (count < 3 || std::size_t{2} * count > kMostVerticesInBatch) return;
  make_room(kNoTexture, std::size_t{2} * count);
  const auto first = static_cast<unsigned>(batches.back().vertices);
  for (unsigned at = 0; at < count; ++at) {
    const Vec2 half = mitre_at(points, at, Ends::together) * 0.5F;
    add_vertices(kNoTexture, {{points[at] - half, {}, color}, {points[at] + half, {}, transparent(color)}});
  }
  const auto inner = [&](unsigned at) { return first + 2 * (at % count); };
  for (unsigned at = 2; at < count; ++at) add_triangle(inner(0), inner(at - 1), inner(at));
  for (unsigned at = 0; at < count; ++at) add_quad(inner(at + 1), inner(at), inner(at) + 1, inner(at + 1) + 1);
}

void Mesh::stroke(std::span<const Vec2> points, Ends ends, float width, Pixel color) {
  if (points.size() < 2) return;
  const float solid = std::max(0.0F, width - 1) / 2;
  std::vector<std::array<Vec2, 4>> cuts;
  cuts.reserve(points.size() + 1);
  for (std::size_t at = 0; at < points.size(); ++at) {
    const Vec2 point = points[at];
    const Vec2 side = mitre_at(points, at, ends);
    cuts.push_back(
        {point + side * (solid + 1), point + side * solid, point - side * solid, point - side * (solid + 1)});
  }
  if (ends == Ends::together) cuts.push_back(cuts.front());
  add_band(cuts, color);
}

void Mesh::add_band(std::span<const std::array<Vec2, 4>> cuts, Pixel color) {
  const auto add_cut = [&](const std::array<Vec2, 4>& cut) {
    return add_vertices(
        kNoTexture,
        {{cut[0], {}, transparent(color)}, {cut[1], {}, color}, {cut[2], {}, color}, {cut[3], {}, transparent(color)}});
  };
  for (std::size_t at = 1; at < cuts.size(); ++at) {
    // A long band may go on in a new batch, which needs the last cut again.
    make_room(kNoTexture, 8);
    if (at == 1 || batches.back().vertices == 0) add_cut(cuts[at - 1]);
    const unsigned next = add_cut(cuts[at]);
    for (unsigned strip = 0; strip < 3; ++strip) {
      const bool is_empty = cuts[at][strip] == cuts[at][strip + 1] && cuts[at - 1][strip] == cuts[at - 1][strip + 1];
      if (!is_empty) add_quad(next - 4 + strip, next - 3 + strip, next + strip + 1, next + strip);
    }
  }
}

std::array<Vec2, 4> corners_of(const Rect& rect) {
  return {{{rect.x, rect.y}, {rect.right(), rect.y}, {rect.right(), rect.bottom()}, {rect.x, rect.bottom()}}};
}

std::vector<Vec2> rounded_outline(const Rect& rect, float radius) {
  constexpr float kQuarterTurn = std::numbers::pi_v<float> / 2;
  constexpr float kLargestError = 0.3F;  // in pixels, between an arc and its chord
  radius = std::min({radius, rect.w / 2 - 1, rect.h / 2 - 1});
  const std::array<Vec2, 4> centres = corners_of(rect.inset(radius < 0.5F ? 0 : radius));
  if (radius < 0.5F) return {centres.begin(), centres.end()};

  const int chords =
      std::min(12, static_cast<int>(std::ceil(kQuarterTurn / (2 * std::acos(1 - kLargestError / radius)))));
  const std::size_t per_corner = chords + 1;
  std::vector<Vec2> points(4 * per_corner);
  for (int at = 0; at <= chords; ++at) {
    const float angle = kQuarterTurn * at / chords;
    Vec2 offset = Vec2{std::cos(angle), std::sin(angle)} * -radius;
    for (std::size_t corner = 0; corner < 4; ++corner) {
      points[corner * per_corner + at] = centres.at(corner) + offset;
      offset = {-offset.y, offset.x};  // a quarter turn
    }
  }
  return points;
}

}  // namespace llmx
