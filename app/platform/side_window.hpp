#pragma once

#include <cstdint>
#include <span>
#include "app/platform/window.hpp"

namespace llmx::platform {

/// A second window, which only shows an image. Its keys work as if they were pressed in the main window.
class SideWindow {
 public:
  virtual ~SideWindow() = default;

  virtual bool should_close() const = 0;
  /// In pixels; 0 × 0 while it is minimised.
  virtual Window::Size framebuffer() const = 0;
  virtual bool take_damage() = 0;
  /// RGBA, from the top row down.
  virtual void show(std::span<const std::uint32_t> pixels, Window::Size size) = 0;
};

/// On another monitor than the main window's, where it can. Throws an Error if it may not open.
std::unique_ptr<SideWindow> open_side_window(const Window& main, const char* title);

}  // namespace llmx::platform
