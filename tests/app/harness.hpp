#pragma once

#include "app/jobs/session.hpp"
#include "app/platform/desktop/desktop_host.hpp"
#include "app/render/offscreen.hpp"
#include "app/views/lesson/chapters.hpp"
#include "app/views/shell/screen.hpp"
#include "tests/support/support.hpp"

namespace llmx::testing {

/// Everything is kept in that folder, and nothing is downloaded.
inline Storage storage_in(const fs::path& folder, const fs::path& sandboxes) {
  return {.hub = {.cache = folder / "hub", .offline = true},
          .sandboxes = sandbox::ModelCache(sandboxes),
          .code_data = folder / "layer.safetensors",
          .runs = folder / "runs",
          .drafts = folder / "drafts"};
}

/// A small GPT-2, shown at its second layer, with a gain changed in each.
inline AppState two_layer_state() {
  AppState state = first_state();
  state.scene.inputs.model.source = fixture("gpt2-tiny").string();
  state.scene.inputs.input = {"the cat", std::nullopt, true, TextOrigin::user};
  state.scene.inputs.layer = 1;
  state.scene.inputs.head = 2;
  state.scene.inputs.interventions.set_gain({0, 1}, 0.3F);
  state.scene.inputs.interventions.set_gain({1, 2}, 1.6F);
  return state;
}

/// The desktop, or the desktop with only a browser's abilities.
struct TestHost : platform::DesktopHost {
  TestHost(Storage storage, Abilities own) : DesktopHost(std::move(storage)), can(own) {}
  Abilities abilities() const override { return can; }

  Abilities can;
};

/// A session with no window. Sandbox models are cached in the build folder, so that each is trained once.
struct Harness : Machine {
  /// Several may share a `home`, as the windows of one user do.
  explicit Harness(AppState start = first_state(), const fs::path& home = {}, Abilities abilities = {})
      : host(storage_in(home.empty() ? folder.path() : home, LLMX_TEST_CACHE), abilities),
        session(std::move(start), host, executor) {
    session.settle();
  }

  /// One gesture, and all the work that follows from it.
  void perform(const Action& action) {
    session.dispatch(action);
    session.end_gesture();
    session.settle();
  }

  /// The models in the user's cache then open by their ids. False, with a note, if it lacks one that a course ends on.
  bool share_real_models() const {
    const bool has_all = std::ranges::none_of(lesson().stops(), [](const Page& stop) {
      return stop.inputs.model.is_pretrained() && cached_model(stop.inputs.model.source).empty();
    });
    if (skip_if(!has_all, "the courses' real models are not in the Hugging Face cache")) return false;
    fs::create_directory_symlink(HubSettings::from_environment().cache, host.storage().hub.cache);
    return true;
  }

  const AppState& state() const { return session.state(); }
  const Lesson& lesson() const { return *state().lesson; }
  void seek(const Moment& moment) {
    perform([&](AppState& edited) { actions::seek(edited, moment); });
  }
  const Results& results() const { return session.results(); }
  const Run& run() const { return *results().run; }
  Drawing draw(Offscreen& screen) const {
    return draw_screen({state(), results()}, theme, screen.fonts(), screen.size());
  }

  TestHost host;
  ThreadedExecutor executor{pool};
  Session session;
  Theme theme;
};

inline const Control& control(const Drawing& drawing, const std::string& id) {
  const auto found = std::ranges::find(drawing.controls, id, &Control::id);
  REQUIRE_MESSAGE(found != drawing.controls.end(), id);
  return *found;
}

inline Action click(const Drawing& drawing, const std::string& id) {
  return control(drawing, id).on_click({control(drawing, id).rect.centre()});
}

}  // namespace llmx::testing
