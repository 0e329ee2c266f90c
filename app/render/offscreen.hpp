#pragma once

#include <map>

#include "app/render/painter.hpp"
#include "app/render/rasterizer.hpp"

namespace llmx {

/// Paints drawings into images on the processor, from the same triangles as the window. It needs no display and no
/// graphics driver, and any thread may have one.
class Offscreen : private TextureStore {
 public:
  Offscreen(int width, int height, float scale) { resize(width, height, scale); }

  void resize(int width, int height, float scale);

  Fonts& fonts() { return fonts_; }
  /// In layout units.
  Vec2 size() const { return {width_ / fonts_.scale(), height_ / fonts_.scale()}; }
  Image render(const Drawing& drawing, const Color& backdrop);

 private:
  TextureId create(Image image, Filter filter) override;
  void write(TextureId texture, int x, int y, const Image& part) override;
  void destroy(TextureId texture) override { textures_.erase(texture); }

  int width_ = 0, height_ = 0;
  Fonts fonts_;
  std::map<TextureId, Sampler> textures_;
  TextureId last_id_ = 0;
  Painter painter_{fonts_, *this};
};

}  // namespace llmx
