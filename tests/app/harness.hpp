#pragma once

#include "app/render/offscreen.hpp"
#include "app/state/session.hpp"
#include "app/story/screen.hpp"
#include "tests/support/support.hpp"

namespace llmx::testing {

/// A session with no window. Sandbox models are cached in the build folder, so that each is trained once.
struct Harness : Machine {
  explicit Harness(Scene scene = opening_scene()) : session(std::move(scene), storage, pool) { session.settle(); }

  static Scene opening_scene() {
    Scene scene;
    scene.input.text = kSandboxExamples[0].text;
    return scene;
  }

  /// One gesture, and all the work that follows from it.
  void perform(const Action& action) {
    session.dispatch(action);
    session.end_gesture();
    session.settle();
  }

  const Scene& scene() const { return session.scene(); }
  const Results& results() const { return session.results(); }
  const Run& run() const { return *results().run; }
  Drawing draw(Offscreen& screen) const {
    return draw_screen({scene(), results(), lesson}, theme, screen.fonts(), screen.size());
  }

  Storage storage{{.cache = folder / "hub", .offline = true},
                  sandbox::ModelCache(LLMX_TEST_CACHE),
                  folder / "layer.safetensors",
                  folder / "runs"};
  Session session;
  Theme theme;
  Lesson lesson;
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
