#pragma once

#include "app/platform/window.hpp"
#include "app/render/damage.hpp"
#include "app/render/painter.hpp"
#include "app/story/screen.hpp"

namespace llmx {

/// A window with ImGui and OpenGL set up on it.
class Surface : private TextureStore {
 public:
  explicit Surface(std::optional<platform::Window::Size> size);
  ~Surface() override;
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;

  platform::Window& window() { return window_; }
  Fonts& fonts() { return fonts_; }
  /// In layout units.
  Vec2 size() const;

  /// Takes in the input, and scales the fonts and ImGui's style to the window.
  void begin_frame(const Scene& scene, const Theme& theme);
  /// For a scene whose text size or layout has changed since the frame began.
  Scale rescale(const Scene& scene);
  void paint(const Drawing& drawing, ImDrawList& list) { llmx::paint(drawing, list, fonts_, textures_); }
  /// Shows the frame unless it equals the one on screen, and says whether it did.
  bool end_frame(const Theme& theme);

 private:
  void resize_picture(platform::Window::Size size);
  ImTextureID create(Image image) override;
  void destroy(ImTextureID texture) override;

  platform::Window window_;
  GuiContext gui_;
  Fonts fonts_;
  /// The last frame stays in this framebuffer, so that the next need only redraw what changed.
  unsigned picture_ = 0, picture_pixels_ = 0;
  platform::Window::Size picture_size_;
  Color paper_;
  DamageTracker damage_;
  HeatmapTextures textures_{*this};
};

}  // namespace llmx
