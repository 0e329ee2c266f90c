#pragma once

#include <imgui.h>

#include "app/platform/window.hpp"
#include "app/render/damage.hpp"
#include "app/render/painter.hpp"
#include "app/ui/editor_font.hpp"
#include "app/ui/renderer.hpp"
#include "app/views/shell/screen.hpp"

namespace llmx {

/// A window with ImGui and OpenGL set up on it.
class Surface {
 public:
  explicit Surface(std::optional<platform::Window::Size> size);
  ~Surface();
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
  /// Behind all that ImGui draws.
  void paint(const Drawing& drawing);
  void paint(const Drawing& drawing, ImDrawList& list);
  /// Shows the frame unless it equals the one on screen, and says whether it did.
  bool end_frame(const Theme& theme);
  /// Ends a frame in which nothing was painted, and leaves the last one on screen.
  static void skip_frame();

  /// Whether the last frame lacked part of a large matrix, so that another should follow.
  bool is_behind() const { return painter_.is_behind(); }
  /// Whether drawing takes time from the model.
  bool uses_processor() const { return renderer_->uses_processor(); }
  /// Why the shaders are not in use; empty if they are.
  const std::string& shader_failure() const { return shader_failure_; }

 private:
  /// A few milliseconds of reading.
  static constexpr Index kCellsPerFrame = 2'500'000;

  std::unique_ptr<Renderer> choose_renderer();
  void resize_picture(platform::Window::Size size);

  platform::Window window_;
  Fonts fonts_;
  std::unique_ptr<ImGuiContext, decltype(&ImGui::DestroyContext)> gui_{ImGui::CreateContext(), &ImGui::DestroyContext};
  EditorFont editor_font_{fonts_};
  std::string shader_failure_;
  std::unique_ptr<Renderer> renderer_ = choose_renderer();
  Picture picture_;
  Color paper_;
  DamageTracker damage_;
  Painter painter_{fonts_, renderer_->textures(), kCellsPerFrame};
  Mesh frame_;
};

}  // namespace llmx
