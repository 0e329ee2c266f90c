#pragma once

#include "app/jobs/session.hpp"
#include "app/platform/side_window.hpp"
#include "app/render/offscreen.hpp"

namespace llmx {

/// The lecturer's window: notes, the next scene and the clock. The next scene is computed by a session of its own.
class NotesWindow {
 public:
  NotesWindow(const platform::Window& main, Executor& executor)
      : executor_(executor), window_(platform::open_side_window(main, "LLM Explorer: notes")) {}

  /// Draws only if something that it shows has changed.
  void update(const Session& session, const Theme& theme, double seconds);
  bool should_close() const { return window_->should_close(); }
  bool busy() const { return ahead_ && ahead_->busy(); }
  /// What it shows, for the screen's report.
  const Drawing& drawing() const { return drawing_; }

 private:
  bool look_ahead(const Session& session);

  Executor& executor_;
  std::unique_ptr<platform::SideWindow> window_;
  Offscreen screen_{64, 64, 1};
  std::optional<Session> ahead_;
  Drawing drawing_;
  std::string shown_;
};

}  // namespace llmx
