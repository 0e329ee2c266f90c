#pragma once

#include "app/platform/window.hpp"
#include "app/render/painter.hpp"
#include "app/ui/damage.hpp"
#include "app/ui/editor_font.hpp"
#include "app/views/shell/screen.hpp"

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
  EditorFont& editor_font() { return editor_font_; }
  /// In layout units.
  Vec2 size() const;

  /// Takes in the input, and scales the fonts and ImGui's style to the window.
  void begin_frame(const AppState& state, const Theme& theme);
  /// For a scene whose text size or layout has changed since the frame began.
  Scale rescale(const AppState& state);
  void paint(const Drawing& drawing, ImDrawList& list);
  /// Shows the frame unless it equals the one on screen, and says whether it did.
  bool end_frame(const Theme& theme);

 private:
  void resize_picture(platform::Window::Size size);
  TextureId create(Image image, Filter filter) override;
  void write(TextureId texture, int x, int y, const Image& part) override;
  void destroy(TextureId texture) override;

  platform::Window window_;
  Fonts fonts_;
  std::unique_ptr<ImGuiContext, decltype(&ImGui::DestroyContext)> gui_{ImGui::CreateContext(), &ImGui::DestroyContext};
  EditorFont editor_font_{fonts_};
  /// The last frame stays in this framebuffer, so that the next need only redraw what changed.
  unsigned picture_ = 0, picture_pixels_ = 0;
  platform::Window::Size picture_size_;
  Color paper_;
  DamageTracker damage_;
  Painter painter_{fonts_, *this};
};

}  // namespace llmx
