#pragma once

#include "app/files/file_controller.hpp"
#include "app/formats/saved_session.hpp"
#include "app/ui/interaction.hpp"
#include "app/ui/notes_window.hpp"

namespace llmx {

struct WindowOptions {
  std::optional<platform::Window::Size> size;
  /// If set, it gets the screen's description whenever that changes.
  std::function<void(const std::string&)> on_report;
};

/// The window, and all that is behind it. It never waits: whoever owns it calls tick() when that is due.
class Application {
 public:
  /// When the next tick is due, unless an input or Host::wake comes first.
  struct NextTick {
    double seconds = INFINITY;
  };

  Application(AppState state, WindowOptions options, SavedSession saved_session, const Host& host, Executor& executor);

  /// Takes the input, collects the jobs' results and draws one frame.
  NextTick tick();
  bool has_quit() const { return files_.has_quit(); }
  /// Keeps the draft and the user's place.
  void finish();
  platform::Window& window() { return surface_.window(); }
  const AppState& state() const { return session_.state(); }
  /// The screen, for whoever cannot see it.
  std::string html() const;
  float scale() { return surface_.fonts().scale(); }
  /// Whether nothing is being computed or dragged.
  bool is_settled() const { return !session_.busy() && !interaction_.is_dragging(); }
  /// For what reaches the program by other ways than the window's input.
  void dispatch(const Action& action);
  Interaction& interaction() { return interaction_; }

 private:
  /// Gives whether another frame should follow.
  bool draw_frame();
  /// Says so if that fails for weights which the user has just edited.
  void keep_session();
  /// Whether to leave this frame out.
  bool waits_for_model();
  void paint_screen(const Drawing& overlay);
  /// Makes the desktop follow the state: the clipboard, the full screen, the title and the notes.
  void arrange_windows();
  double seconds_presented() const;
  void keep_report();

  WindowOptions options_;
  SavedSession saved_session_;
  Executor& executor_;
  Surface surface_;
  Session session_;
  FileController files_;
  Interaction interaction_{surface_, session_};
  std::unique_ptr<NotesWindow> notes_;

  Theme theme_;
  Drawing drawing_;
  std::string last_report_;
  WeightEdits kept_weights_;
  bool was_playing_ = false, was_presented_ = false, was_skipped_ = false, has_worked_ = false;
  std::weak_ptr<const Run> last_run_;
  std::optional<std::chrono::steady_clock::time_point> waiting_since_;
  int quiet_frames_ = 0;
  int clock_starts_ = 0;
  std::chrono::steady_clock::time_point clock_started_;
};

/// Returns when the window is closed or `stop` asks.
void run_until_closed(Application& application, const std::stop_token& stop);

}  // namespace llmx
