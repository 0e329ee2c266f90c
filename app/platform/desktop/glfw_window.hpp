#pragma once

#include <array>

#include "app/platform/window.hpp"

struct GLFWwindow;

namespace llmx::platform {

struct Window::Native {
  GLFWwindow* window = nullptr;
  bool is_damaged = true;
  std::optional<std::string> dropped;
  std::string title;
  std::optional<std::array<int, 4>> windowed;  // x, y, width and height, while it fills a monitor
};

/// In pixels; 0 × 0 while it is minimised.
Window::Size framebuffer_of(GLFWwindow* window);

/// Sleeps until there is an event, Window::wake is called, or the time is over.
void wait_for_events(std::optional<double> seconds);

}  // namespace llmx::platform
