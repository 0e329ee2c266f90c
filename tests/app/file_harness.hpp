#pragma once

#include "app/files/file_controller.hpp"
#include "app/formats/capture.hpp"
#include "app/formats/saved_session.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "tests/app/harness.hpp"

namespace llmx::testing {

/// A session with its file controller, as the window runs them.
struct FileHarness : Harness {
  explicit FileHarness(const fs::path& home = {}, AppState start = first_state()) : Harness(std::move(start), home) {}

  /// What the next start begins with.
  AppState next_start(bool returns_to_place = true) const {
    SavedSession(folder / "state.json").keep(state());
    AppState later = first_state();
    SavedSession(folder / "state.json").restore(later, returns_to_place);
    return later;
  }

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
  void choose(const Menu& menu, const std::string& label) {
    const auto item = std::ranges::find(menu.items, label, &MenuItem::label);
    REQUIRE_MESSAGE(item != menu.items.end(), label);
    work(item->action);
  }

  FileController files{session, executor};
};

/// One that is used through its screen.
struct ScreenUser : FileHarness {
  using FileHarness::FileHarness;

  void press(const std::string& id) { work(click(draw(screen), id)); }
  Menu menu(const std::string& id) { return control(draw(screen), id).menu(); }
  bool has_control(const std::string& id) { return std::ranges::count(draw(screen).controls, id, &Control::id) > 0; }
  void open_model(const std::string& source) {
    work([&](AppState& edited) { edited.work.opening = source; });
  }
  void open_page(const std::string& page) {
    work([&](AppState& edited) { lab_actions::open_page(edited, page); });
  }
  lab::ResultPtr sweep() {
    open_page("sweep");
    press("lab/run");
    REQUIRE(state().scene.lab.shown_run("sweep"));
    return state().scene.lab.shown_run("sweep");
  }

  /// Of that element, and of those that it is made of, such as a paragraph's lines.
  std::string text(const std::string& id) {
    std::string all;
    for (const Element& element : draw(screen).elements) {
      const Text* shown = std::get_if<Text>(&element.shape);
      if (shown != nullptr && element.id.starts_with(id)) all += (all.empty() ? "" : " ") + shown->text;
    }
    return all;
  }

  Offscreen screen{1600, 900, 1};
};

}  // namespace llmx::testing
