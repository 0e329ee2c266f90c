#pragma once

#include <array>
#include <exception>
#include <functional>

#include "app/platform/window.hpp"

struct GLFWwindow;

namespace llmx::platform {

struct Window::Native {
  GLFWwindow* window = nullptr;
  bool is_damaged = true;
  std::optional<std::string> dropped;
  std::string title;
  std::optional<std::array<int, 4>> windowed;  // x, y, width and height, while it fills a monitor
  std::function<void()> redraw;                // during a wait for events
  std::exception_ptr thrown;                   // by redraw
};

/// In pixels; 0 × 0 while it is minimised.
Window::Size framebuffer_of(GLFWwindow* window);

/// Sleeps until there is an event, Window::wake is called, or the time is over, which may be infinite.
/// Windows does not return while the user resizes the window, so there it calls `redraw` meanwhile.
void wait_for_events(const Window& window, double seconds, const std::function<void()>& redraw);

}  // namespace llmx::platform
