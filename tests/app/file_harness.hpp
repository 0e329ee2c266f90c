#pragma once

#include "app/files/file_controller.hpp"
#include "app/state/deck_editing.hpp"
#include "tests/app/harness.hpp"

namespace llmx::testing {

/// A session with its file controller, as the window runs them.
struct FileHarness : Harness {
  explicit FileHarness(const fs::path& home = {}) : Harness(first_state(), home) {}

  void work(const Action& action = {}) {
    session.dispatch(action);
    session.end_gesture();
    for (int quiet = 0; quiet < 3; quiet = files.busy() || session.busy() ? 0 : quiet + 1) {
      files.update();
      session.update();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  void use_file(FileRequest::Kind kind, const std::string& path) {
    work([&](AppState& edited) { request_file(edited, {kind, path}); });
  }
  void add_slide(const std::string& title) {
    work([&](AppState& edited) { decks::add_slide(edited, capture(edited, results()), title); });
  }
  std::string top_word() const { return token_label(run().model->vocabulary, run().prediction.top[0].id); }
  std::string notice() const { return state().window.notice.value_or(Notice()).text; }

  FileController files{session, lesson_text, executor};
};

}  // namespace llmx::testing
