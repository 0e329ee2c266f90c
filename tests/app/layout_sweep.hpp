#pragma once

#include "app/state/lab/lab_actions.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/state/presenting.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/layout_checks.hpp"

namespace llmx::testing {

/// Goes through screens in several sizes, and collects their faults.
struct Sweep : Harness {
  void check_screen(const std::string& label, bool moving = false) {
    for (const Vec2 pixels : sizes) {
      const auto [scale, prose] = screen_scale(state(), pixels);
      screen.fonts().set_scale(scale);
      const Vec2 size = pixels * (1 / scale);
      // A room gets twice the pixels that a desk does, at 1080 lines.
      const bool is_room = state().presentation.is_on && size.x >= 719 && size.y >= 539;
      const float reading_scale = is_room ? scale / 2 * 1080 / pixels.y : scale;
      const Drawing drawing = draw_screen({state(), results()}, theme, screen.fonts(), size, prose);
      const std::string place = fmt::format("{}, {} × {}", label, pixels.x, pixels.y);
      check_layout(drawing, size, reading_scale, moving, place, faults);
      if (also_check && !moving) also_check(drawing, place);
    }
  }

  void present() {
    sizes = {{1024, 768}, {1920, 1080}, {1280, 800}};
    perform(presenting::start);
  }

  void check_every_beat(const std::string& label) {
    REQUIRE_MESSAGE(results().run.error.empty(), results().run.error);
    const int layer = run().layer;
    const int head = run().head;
    check_map(label);
    perform([&](AppState& edited) { actions::select(edited, run().config().head(layer, head)); });
    if (!state().presentation.is_on) check_side_beats(label);
    for (auto rest = lesson().next_rest(lesson().start_of(kFirstStep)); rest; rest = lesson().next_rest(*rest)) {
      perform([&](AppState& edited) { actions::seek(edited, *rest); });
      for (const float before_end : {0.0F, 0.45F, 0.74F, 0.97F}) {
        session.dispatch([&](AppState& edited) { edited.scene.moment = lesson().within(*rest, 1 - before_end); });
        check_screen(fmt::format("{}, step {} beat {} less {}", label, rest->step, rest->beat, before_end),
                     before_end > 0.7F || (before_end > 0 && run().model->worked));
      }
    }
  }

  void check_side_beats(const std::string& label) {
    for (int step = kFirstStep; step <= kLastStep; ++step) {
      for (const Page& beat : lesson().chapter(step).side_beats) {
        seek(lesson().end_of(beat.id));
        check_screen(fmt::format("{}, {}", label, beat.id));
      }
    }
  }

  void check_map(const std::string& label) {
    const Config& config = run().config();
    const HeadId head = config.head(config.depth() - 1, config.heads - 1);
    // Measuring every head of a large model takes long, so this looks as soon as the first few are there.
    session.dispatch([](AppState& edited) {
      map_actions::open(edited);
      edited.scene.screen = MapView{.shows_effects = true};
    });
    for (session.update(); session.busy() && !results()[kHeadEffects]; session.update())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    check_screen(label + ", which heads matter");

    std::vector<MapView> views = {{.camera = {.part = MapPart::both}, .shows_other = true}, {.time = 0.4F}};
    for (const char* name : {"whole", "input", "block", "attention", "head", "mixing", "feed-forward", "output"})
      views.push_back({.camera = {.part = camera_named(name).value_or(Camera()).part, .head = head}});
    for (const double zoom : {1.0, 7.0, 1000.0})
      views.push_back({.camera = {.part = MapPart::matrix, .head = head, .zoom = zoom}});
    for (const MapView& view : views) {
      perform([&](AppState& edited) {
        map_actions::open(edited);
        edited.scene.screen = view;
        map_actions::fly_to(edited, view.camera, 0);
      });
      check_screen(fmt::format("{}, map at {} × {}", label, name_of(view.camera), view.camera.zoom));
    }
  }

  void use(int heads, int d_model, int tokens, int layers = 1) {
    const std::vector<std::string> words = {"yesterday", ",", "the", "sandstorm", "Omar", "complained"};
    std::string text;
    for (int i = 1; i < tokens; ++i) text += words[i % words.size()] + " ";
    perform([&](AppState& edited) {
      actions::resize(edited, {heads, d_model, 1, layers});
      edited.scene.inputs.model.training = Training::withheld;
      edited.scene.inputs.head = heads - 1;
      actions::set_text(edited, text, TextOrigin::user);
    });
    REQUIRE(run().length() == tokens);
  }

  void check_lab(const std::string& label, const std::vector<std::string>& kinds) {
    perform([&](AppState& edited) {
      lab_actions::open_page(edited, "sweep");
      edited.scene.lab.group() = {Site::of(run().config().head(0, 0))};
      edited.scene.lab.acts = edited.window.shows_lab_settings = true;
      edited.scene.lab.setup.ablation = lab::Ablation::mean;
    });
    for (const bool has_runs : {false, true}) {
      for (const std::string& kind : has_runs ? kinds : std::vector<std::string>())
        perform([&](AppState& edited) { lab_actions::start(edited, lab_actions::spec_of(edited, results(), kind)); });
      for (const std::string_view page : lab_pages()) {
        perform([&](AppState& edited) { lab_actions::open_page(edited, std::string(page)); });
        check_screen(fmt::format("{}, {}", label, page));
      }
    }
    REQUIRE(state().scene.lab.shown.size() == kinds.size());
  }

  void finish() const { CHECK_MESSAGE(faults.report().empty(), faults.report()); }

  std::vector<Vec2> sizes = {{1280, 720}, {1600, 900}, {1280, 1024}, {3840, 2160}};
  std::function<void(const Drawing&, const std::string& place)> also_check;
  Offscreen screen{64, 64, 1};
  Faults faults;
};

}  // namespace llmx::testing
