#include "app/render/rasterizer.hpp"

#include <Eigen/Core>

namespace llmx {
namespace {

using Rgba = Eigen::Array4f;  // 0 to 255
constexpr std::int64_t kSubpixels = 256;

enum class Filter : std::uint8_t { nearest, linear };

struct Sampler {
  const Image& image;
  Filter filter;
};

Rgba channels_of(Pixel pixel) {
  return {static_cast<float>(pixel & 255U), static_cast<float>(pixel >> 8U & 255U),
          static_cast<float>(pixel >> 16U & 255U), static_cast<float>(pixel >> 24U)};
}

Rgba sample(const Sampler& sampler, float u, float v) {
  const auto texel = [&](float x, float y) {
    return channels_of(
        sampler.image.pixels[std::clamp(static_cast<int>(y), 0, sampler.image.height - 1) * sampler.image.width +
                             std::clamp(static_cast<int>(x), 0, sampler.image.width - 1)]);
  };
  if (sampler.filter == Filter::nearest) return texel(u * sampler.image.width, v * sampler.image.height);
  const float x = u * sampler.image.width - 0.5F;
  const float y = v * sampler.image.height - 0.5F;
  const float right = x - std::floor(x);
  const float down = y - std::floor(y);
  return (texel(x, y) * (1 - right) + texel(x + 1, y) * right) * (1 - down) +
         (texel(x, y + 1) * (1 - right) + texel(x + 1, y + 1) * right) * down;
}

void blend(Pixel& pixel, const Rgba& color) {
  const Rgba mixed =
      color[3] >= 255 ? color : Rgba(channels_of(pixel) + (color - channels_of(pixel)) * (color[3] / 255));
  const auto byte = [&](int channel) { return static_cast<Pixel>(std::lrint(mixed[channel])); };
  pixel = byte(0) | byte(1) << 8U | byte(2) << 16U | 0xFF000000U;
}

/// Twice the signed area between an edge and a pixel's centre: positive inside the triangle.
struct Edge {
  std::int64_t per_x, per_y, at_origin;

  Edge(Vec2 from, Vec2 to) {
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

void fill_triangle(const Vertex& a, Vertex b, Vertex c, const Rect& clip, const Sampler& sampler, Image& target) {
  if ((b.position.x - a.position.x) * (c.position.y - a.position.y) <
      (b.position.y - a.position.y) * (c.position.x - a.position.x))
    std::swap(b, c);
  const std::array edges = {Edge(b.position, c.position), Edge(c.position, a.position), Edge(a.position, b.position)};
  const auto area = static_cast<float>(edges[0].at_origin + edges[1].at_origin + edges[2].at_origin);
  if (area <= 0) return;
  const auto [left, right] = std::minmax({a.position.x, b.position.x, c.position.x});
  const auto [top, bottom] = std::minmax({a.position.y, b.position.y, c.position.y});
  const int x_end = static_cast<int>(std::min({right + 1, clip.right(), static_cast<float>(target.width)}));
  const int y_end = static_cast<int>(std::min({bottom + 1, clip.bottom(), static_cast<float>(target.height)}));

  const bool flat = a.color == b.color && a.color == c.color && a.uv.x == b.uv.x && a.uv.x == c.uv.x &&
                    a.uv.y == b.uv.y && a.uv.y == c.uv.y;
  const Rgba flat_color = channels_of(a.color) * sample(sampler, a.uv.x, a.uv.y) / 255;
  for (int y = static_cast<int>(std::max({top, clip.y, 0.0F})); y < y_end; ++y) {
    for (int x = static_cast<int>(std::max({left, clip.x, 0.0F})); x < x_end; ++x) {
      const std::array values = {edges[0].at(x, y), edges[1].at(x, y), edges[2].at(x, y)};
      if (!edges[0].covers(values[0]) || !edges[1].covers(values[1]) || !edges[2].covers(values[2])) continue;
      Pixel& pixel = target.pixels[static_cast<std::size_t>(y) * target.width + x];
      if (flat) {
        blend(pixel, flat_color);
        continue;
      }
      const Eigen::Array3f w =
          Eigen::Array3f(static_cast<float>(values[0]), static_cast<float>(values[1]), static_cast<float>(values[2])) /
          area;
      const Rgba texel =
          sample(sampler, w[0] * a.uv.x + w[1] * b.uv.x + w[2] * c.uv.x, w[0] * a.uv.y + w[1] * b.uv.y + w[2] * c.uv.y);
      blend(pixel,
            (w[0] * channels_of(a.color) + w[1] * channels_of(b.color) + w[2] * channels_of(c.color)) * texel / 255);
    }
  }
}

void fill_batch(const Mesh& mesh, const Mesh::Batch& batch, const Sampler& sampler, Image& target) {
  const auto corner = [&](std::size_t at) {
    return mesh.vertices[batch.first_vertex + mesh.indices[batch.first_index + at]];
  };
  for (std::size_t at = 0; at < batch.indices; at += 3)
    fill_triangle(corner(at), corner(at + 1), corner(at + 2), batch.clip, sampler, target);
}

}  // namespace

void Rasterizer::draw(const Mesh& mesh, Image& target) const {
  const Image white{1, 1, {0xFFFFFFFFU}};
  for (const Mesh::Batch& batch : mesh.batches) {
    if (batch.texture == kNoTexture) {
      fill_batch(mesh, batch, {white, Filter::nearest}, target);
      continue;
    }
    const auto& texture = textures_.at(batch.texture);
    if (batch.shading) {
      fill_batch(mesh, batch, {shade(std::get<Matrix>(texture), *batch.shading), Filter::nearest}, target);
    } else {
      fill_batch(mesh, batch, {std::get<Image>(texture), Filter::linear}, target);
    }
  }
}

TextureId Rasterizer::create(Image image) {
  textures_.emplace(++last_id_, std::move(image));
  return last_id_;
}

TextureId Rasterizer::create(Matrix values) {
  textures_.emplace(++last_id_, std::move(values));
  return last_id_;
}

void Rasterizer::write(TextureId texture, int x, int y, const Image& part) {
  auto& image = std::get<Image>(textures_.at(texture));
  for (std::ptrdiff_t row = 0; row < part.height; ++row)
    std::copy_n(part.pixels.begin() + row * part.width, part.width, image.pixels.begin() + (y + row) * image.width + x);
}

}  // namespace llmx
