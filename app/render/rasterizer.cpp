#include "app/render/rasterizer.hpp"

namespace llmx {
namespace {

using Rgba = Eigen::Array4f;  // 0 to 255
constexpr std::int64_t kSubpixels = 256;

Rgba unpack(ImU32 pixel) {
  return {static_cast<float>(pixel & 255U), static_cast<float>(pixel >> 8U & 255U),
          static_cast<float>(pixel >> 16U & 255U), static_cast<float>(pixel >> 24U)};
}

Rgba sample(const Sampler& sampler, float u, float v) {
  const auto texel = [&](float x, float y) {
    return unpack(sampler.pixels[std::clamp(static_cast<int>(y), 0, sampler.height - 1) * sampler.width +
                                 std::clamp(static_cast<int>(x), 0, sampler.width - 1)]);
  };
  if (!sampler.smooth) return texel(u * sampler.width, v * sampler.height);
  const float x = u * sampler.width - 0.5F;
  const float y = v * sampler.height - 0.5F;
  const float right = x - std::floor(x);
  const float down = y - std::floor(y);
  return (texel(x, y) * (1 - right) + texel(x + 1, y) * right) * (1 - down) +
         (texel(x, y + 1) * (1 - right) + texel(x + 1, y + 1) * right) * down;
}

void blend(ImU32& pixel, const Rgba& color) {
  const Rgba mixed = color[3] >= 255 ? color : Rgba(unpack(pixel) + (color - unpack(pixel)) * (color[3] / 255));
  pixel = IM_COL32(std::lrint(mixed[0]), std::lrint(mixed[1]), std::lrint(mixed[2]), 255);
}

/// Twice the signed area between an edge and a pixel's centre: positive inside the triangle.
struct Edge {
  std::int64_t per_x, per_y, at_origin;

  Edge(ImVec2 from, ImVec2 to) {
    const std::int64_t x = std::llrint(from.x * kSubpixels);
    const std::int64_t y = std::llrint(from.y * kSubpixels);
    const std::int64_t dx = std::llrint(to.x * kSubpixels) - x;
    const std::int64_t dy = std::llrint(to.y * kSubpixels) - y;
    per_x = -dy * kSubpixels;
    per_y = dx * kSubpixels;
    at_origin = dx * (kSubpixels / 2 - y) - dy * (kSubpixels / 2 - x);
  }
  std::int64_t at(int x, int y) const { return at_origin + per_x * x + per_y * y; }
  /// A centre exactly on an edge that two triangles share belongs to only one of them.
  bool covers(std::int64_t value) const {
    return value > 0 || (value == 0 && (per_x > 0 || (per_x == 0 && per_y > 0)));
  }
};

void fill_triangle(const ImDrawVert& a, ImDrawVert b, ImDrawVert c, const ImVec4& clip, const Sampler& sampler,
                   Image& target) {
  if ((b.pos.x - a.pos.x) * (c.pos.y - a.pos.y) < (b.pos.y - a.pos.y) * (c.pos.x - a.pos.x)) std::swap(b, c);
  const std::array edges = {Edge(b.pos, c.pos), Edge(c.pos, a.pos), Edge(a.pos, b.pos)};
  const auto area = static_cast<float>(edges[0].at_origin + edges[1].at_origin + edges[2].at_origin);
  if (area <= 0) return;
  const auto [left, right] = std::minmax({a.pos.x, b.pos.x, c.pos.x});
  const auto [top, bottom] = std::minmax({a.pos.y, b.pos.y, c.pos.y});
  const int x_end = static_cast<int>(std::min({right + 1, clip.z, static_cast<float>(target.width)}));
  const int y_end = static_cast<int>(std::min({bottom + 1, clip.w, static_cast<float>(target.height)}));

  const bool flat =
      a.col == b.col && a.col == c.col && a.uv.x == b.uv.x && a.uv.x == c.uv.x && a.uv.y == b.uv.y && a.uv.y == c.uv.y;
  const Rgba flat_color = unpack(a.col) * sample(sampler, a.uv.x, a.uv.y) / 255;
  for (int y = static_cast<int>(std::max({top, clip.y, 0.0F})); y < y_end; ++y) {
    for (int x = static_cast<int>(std::max({left, clip.x, 0.0F})); x < x_end; ++x) {
      const std::array values = {edges[0].at(x, y), edges[1].at(x, y), edges[2].at(x, y)};
      if (!edges[0].covers(values[0]) || !edges[1].covers(values[1]) || !edges[2].covers(values[2])) continue;
      ImU32& pixel = target.pixels[static_cast<std::size_t>(y) * target.width + x];
      if (flat) {
        blend(pixel, flat_color);
        continue;
      }
      const Eigen::Array3f w =
          Eigen::Array3f(static_cast<float>(values[0]), static_cast<float>(values[1]), static_cast<float>(values[2])) /
          area;
      const Rgba texel =
          sample(sampler, w[0] * a.uv.x + w[1] * b.uv.x + w[2] * c.uv.x, w[0] * a.uv.y + w[1] * b.uv.y + w[2] * c.uv.y);
      blend(pixel, (w[0] * unpack(a.col) + w[1] * unpack(b.col) + w[2] * unpack(c.col)) * texel / 255);
    }
  }
}

}  // namespace

void rasterize(const ImDrawList& list, const ImDrawCmd& command, const Sampler& sampler, Image& target) {
  const ImDrawVert* vertices = list.VtxBuffer.Data + command.VtxOffset;
  const ImDrawIdx* indices = list.IdxBuffer.Data + command.IdxOffset;
  for (unsigned i = 0; i < command.ElemCount; i += 3) {
    fill_triangle(vertices[indices[i]], vertices[indices[i + 1]], vertices[indices[i + 2]], command.ClipRect, sampler,
                  target);
  }
}

}  // namespace llmx
