#pragma once

#include "app/desk/desk.hpp"
#include "app/state/deck_editing.hpp"
#include "tests/app/harness.hpp"

namespace llmx::testing {

/// A session with its desk, as the window runs them.
struct Office : Harness {
  /// Several windows may share a folder of drafts.
  explicit Office(const fs::path& drafts = {})
      : desk(session, storage, {drafts.empty() ? folder / "drafts" : drafts, ""}, pool, [] {}) {}

  void work(const Action& action = {}) {
    session.dispatch(action);
    session.end_gesture();
    for (int quiet = 0; quiet < 3; quiet = desk.busy() || session.busy() ? 0 : quiet + 1) {
      desk.update();
      session.update();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  void run_errand(Errand::Kind kind, const std::string& path) {
    work([&](Scene& edited) { edited.paperwork.errand = {kind, path}; });
  }
  void add_slide(const std::string& title) {
    work([&](Scene& edited) { decks::add_slide(edited, capture(edited, results()), title); });
  }
  std::string top_word() const { return token_label(run().model->vocabulary, run().prediction.top[0].id); }
  std::string notice() const { return scene().notice.value_or(Notice()).text; }

  Desk desk;
};

}  // namespace llmx::testing
