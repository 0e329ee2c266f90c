#pragma once

#include "app/render/painter.hpp"
#include "app/render/rasterizer.hpp"

namespace llmx {

/// Paints drawings into images on the processor, from the same triangles as the window. It needs no display and no
/// graphics driver, and any thread may have one.
class Offscreen {
 public:
  Offscreen(int width, int height, float scale) { resize(width, height, scale); }

  void resize(int width, int height, float scale);

  Fonts& fonts() { return fonts_; }
  /// In layout units.
  Vec2 size() const { return {width_ / fonts_.scale(), height_ / fonts_.scale()}; }
  Image render(const Drawing& drawing, const Color& backdrop);

 private:
  int width_ = 0, height_ = 0;
  Fonts fonts_;
  Rasterizer rasterizer_;
  Painter painter_{fonts_, rasterizer_};
};

}  // namespace llmx
