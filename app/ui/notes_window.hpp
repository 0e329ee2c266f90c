#pragma once

#include <chrono>
#include "app/platform/side_window.hpp"
#include "app/render/offscreen.hpp"
#include "app/state/session.hpp"
#include "app/story/lesson.hpp"

namespace llmx {

/// The lecturer's window: notes, the next scene and the clock. The next scene is computed by a session of its own.
class NotesWindow {
 public:
  NotesWindow(const platform::Window& main, const Storage& storage, ThreadPool& pool);
  ~NotesWindow();
  NotesWindow(const NotesWindow&) = delete;
  NotesWindow& operator=(const NotesWindow&) = delete;

  /// Draws only if something that it shows has changed.
  void update(const Session& session, const Lesson& lesson, const Theme& theme, double seconds);
  bool should_close() const { return window_.should_close(); }
  bool busy() const { return ahead_ && ahead_->busy(); }
  /// What it shows, for the screen's report.
  const Drawing& drawing() const { return drawing_; }

 private:
  bool look_ahead(const Session& session);

  const Storage& storage_;
  ThreadPool& pool_;
  platform::SideWindow window_;
  std::optional<Offscreen> screen_;
  std::optional<Session> ahead_;
  Drawing drawing_;
  std::string shown_;
};

}  // namespace llmx
