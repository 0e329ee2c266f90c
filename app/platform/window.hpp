#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

struct GLFWwindow;

namespace llmx::platform {

/// The main window, with an OpenGL 3.3 context that is current on the creating thread.
class Window {
 public:
  struct Size {
    int width = 0, height = 0;
  };

  /// Without a size, it takes most of the screen. Throws an Error if there is no display or no OpenGL 3.3.
  explicit Window(std::optional<Size> size);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  GLFWwindow* handle() const { return window_; }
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

  void poll_events() const;
  /// Sleeps until there is an event, wake() is called, or the time is over.
  void wait_for_events(std::optional<double> seconds) const;
  /// From any thread.
  static void wake();
  /// A file or folder that was dropped on the window since the last call.
  std::optional<std::string> take_dropped() { return std::exchange(dropped_, std::nullopt); }

  /// Whether the desktop has lost the picture since the last call, as when the window was uncovered.
  bool take_damage() { return std::exchange(damaged_, false); }

 private:
  bool damaged_ = true;
  GLFWwindow* window_ = nullptr;
  std::optional<std::string> dropped_;
  std::string title_;
  std::optional<std::array<int, 4>> windowed_;  // x, y, width and height, while it fills a monitor
};

/// In pixels; 0 × 0 while it is minimised.
Window::Size framebuffer_of(GLFWwindow* window);

}  // namespace llmx::platform
