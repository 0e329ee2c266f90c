#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include "app/platform/window.hpp"

namespace llmx::platform {

/// A second window, which only shows an image. Its keys work as if they were pressed in the main window.
class SideWindow {
 public:
  /// On another monitor than the main window's, if there is one.
  SideWindow(const Window& main, const char* title);
  ~SideWindow();
  SideWindow(const SideWindow&) = delete;
  SideWindow& operator=(const SideWindow&) = delete;

  bool should_close() const;
  /// In pixels; 0 × 0 while it is minimised.
  Window::Size framebuffer() const;
  bool take_damage() { return std::exchange(damaged_, false); }
  /// RGBA, from the top row down.
  void show(std::span<const std::uint32_t> pixels, Window::Size size);

 private:
  const Window& main_;
  GLFWwindow* window_;
  void (*on_key_)(GLFWwindow*, int, int, int, int);
  void (*on_character_)(GLFWwindow*, unsigned);
  unsigned texture_ = 0, picture_ = 0;
  bool damaged_ = true;
};

}  // namespace llmx::platform
