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

  Fonts& fonts() { return fonts_; }
  /// In layout units.
  Vec2 size() const { return {width_ / fonts_.scale(), height_ / fonts_.scale()}; }
  Image render(const Drawing& drawing, const Color& backdrop);

 private:
  ImTextureID create(Image image) override;
  void destroy(ImTextureID texture) override { images_.erase(texture); }

  int width_, height_;
  GuiContext gui_;
  Fonts fonts_;
  std::map<ImTextureID, Image> images_;
  ImTextureID last_id_ = 0;
  HeatmapTextures textures_{*this};
};

void write_png(const fs::path& path, const Image& image);

}  // namespace llmx
