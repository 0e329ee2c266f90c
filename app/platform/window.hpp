#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace llmx::platform {

/// The main window or the page's canvas, with an OpenGL context that is current on the creating thread.
class Window {
 public:
  struct Size {
    int width = 0, height = 0;
  };
  /// What the platform's own files know of it.
  struct Native;

  /// Without a size, it takes most of the screen. Throws an Error if there is no display or no OpenGL 3.3.
  explicit Window(std::optional<Size> size);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  const Native& native() const { return *native_; }
  /// The first line of a shader.
  static const char* shader_header();
  /// The order of a pixel's bytes in the window, as OpenGL names it. A software driver copies that much faster.
  static unsigned pixel_format();
  /// Whether it is cleared after every frame, whatever the driver would do.
  static bool forgets_picture();

  /// Sends the input to ImGui's current context, until it is disconnected.
  void connect_imgui();
  void disconnect_imgui();
  /// Tells ImGui the size and the time, and shows the cursor that it wants.
  void begin_imgui_frame();

  /// Whether the user has asked to close it since the last call.
  bool take_close_request();
  /// In pixels; 0 × 0 while it is minimised.
  Size framebuffer() const;
  /// How much larger than usual the desktop wants things, in the window's own coordinates.
  float display_scale() const;

  /// The desktop's first one comes first.
  static std::vector<std::string> monitors();
  /// Fills a monitor, given by its name or its number from 1; for any other text, the second if there is one. Without a
  /// text it is a window again. It follows monitors that come and go.
  void set_full_screen(const std::optional<std::string>& monitor);
  void set_title(const std::string& title);

  void present() const;

  void poll_events();
  /// Asks for a tick, from any thread.
  static void wake();
  /// A file or folder that was dropped on the window since the last call.
  std::optional<std::string> take_dropped();
  /// Whether the desktop has lost the picture since the last call, as when the window was uncovered.
  bool take_damage();

 private:
  std::unique_ptr<Native> native_;
};

/// Monitors that share a name, as Windows' often do, get their number from 1 after it.
std::vector<std::string> distinct_monitor_names(std::span<const std::string> names);

/// The place among `names`, which must not be empty, of a name or a number from 1. For any other text it is the second
/// monitor, if there is one.
std::size_t choose_monitor(std::span<const std::string> names, const std::string& wanted);

}  // namespace llmx::platform
