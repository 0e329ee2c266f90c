#pragma once

#include "app/platform/window.hpp"
#include "app/state/session.hpp"
#include "app/story/lesson.hpp"

namespace llmx {

struct WindowOptions {
  std::optional<platform::Window::Size> size;
  /// If not empty, the screen's description is kept in this file.
  fs::path report;
  Lesson lesson;
  std::string lesson_folder;  // that it was read from, if any
  /// Whether to go back to where the learner left off, in place of the scene's own step, model and text.
  bool resumes = false;
  /// Applied once the settings have been restored.
  std::function<void(Scene&)> on_start = {};
};

/// Opens the window, and returns when it is closed or `compute.stop` asks.
void run_application(Scene scene, const Storage& storage, const WindowOptions& options, const Compute& compute);

}  // namespace llmx
