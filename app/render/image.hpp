#pragma once

#include <string>

#include <optional>
#include "app/drawing/pixels.hpp"
#include "app/drawing/theme.hpp"
#include "core/math/matrix.hpp"

namespace llmx {

Pixel to_pixel(const Color& color);
/// As #rrggbb, without its opacity.
std::string to_hex(const Color& color);
Color to_color(Pixel pixel);
/// With `points_per_pixel`, the file says how large it is on paper.
std::string encode_png(const Image& image, std::optional<float> points_per_pixel = {});

using TextureId = std::uint64_t;
/// For shapes that have only a colour.
constexpr TextureId kNoTexture = 0;

/// Where images go so that a mesh can name them: to OpenGL, or into memory.
class TextureStore {
 public:
  virtual ~TextureStore() = default;
  /// It is read with linear filtering.
  virtual TextureId create(Image image) = 0;
  /// A texture of floats, for a batch that has a Shading.
  virtual TextureId create(Matrix values) = 0;
  /// Replaces the part whose top left corner is at (x, y).
  virtual void write(TextureId texture, int x, int y, const Image& part) = 0;
  virtual void destroy(TextureId texture) = 0;
};

}  // namespace llmx
