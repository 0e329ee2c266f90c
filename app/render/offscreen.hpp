#pragma once

#include <map>

#include "app/render/painter.hpp"
#include "core/io/file.hpp"

namespace llmx {

/// Paints drawings into images on the processor, from the same triangles as the window. It needs no display and no
/// graphics driver.
class Offscreen : private TextureStore {
 public:
  Offscreen(int width, int height, float scale);

  void resize(int width, int height, float scale);
  /// A new one is. Where there are several, only the current one can measure or render.
  void make_current() const { gui_.make_current(); }

  Fonts& fonts() { return fonts_; }
  /// In layout units.
  Vec2 size() const { return {width_ / fonts_.scale(), height_ / fonts_.scale()}; }
  Image render(const Drawing& drawing, const Color& backdrop);

 private:
  void begin_frame(float scale);
  ImTextureID create(Image image) override;
  void destroy(ImTextureID texture) override { images_.erase(texture); }

  int width_, height_;
  GuiContext gui_;
  Fonts fonts_;
  std::map<ImTextureID, Image> images_;
  ImTextureID last_id_ = 0;
  HeatmapTextures textures_{*this};
};

std::string encode_png(const Image& image);

}  // namespace llmx
