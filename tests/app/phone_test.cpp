// Narrow screens: a phone, a tablet, a zoomed browser and a frame.
#include "app/drawing/controls.hpp"
#include "app/formats/scene_file.hpp"
#include "app/state/guide.hpp"
#include "tests/app/layout_sweep.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("phone");

namespace {

constexpr Vec2 kPhone{390, 844};

struct Phone : Sweep {
  Phone() { sizes = {kPhone, {844, 390}, {768, 1024}, {1024, 768}}; }

  Drawing drawing() {
    screen.fonts().set_scale(1);
    return draw_screen({state(), results()}, theme, screen.fonts(), kPhone);
  }

  /// As tall as all of its column, so that nothing is out of view.
  void check_sizes(const std::string& place) {
    const Drawing all = draw_screen({state(), results()}, theme, screen.fonts(), {kPhone.x, 4000});
    for (const Element& element : all.elements) {
      const Text* text = std::get_if<Text>(&element.shape);
      const auto is = [&](const char* start) { return element.id.starts_with(start); };
      const bool is_prose =
          is("lesson/narration") || is("lesson/title") || is("question/text") || is("question/result");
      if (text != nullptr && is_prose && element.id.find('#') == std::string::npos && text->size < 16 &&
          text->text.size() > 8)
        faults.add("under 16: " + element.id, place);
    }
    for (const Control* control : focus_order(all)) {
      const auto is = [&](const char* start) { return control->id.starts_with(start); };
      const bool leads = is("guide/") || is("tab-") || is("menu") || is("question/choice") || is("question/type") ||
                         is("question/solve") || is("views") || is("play") || is("next") || is("beats") ||
                         is("reader/");
      if (leads && std::min(control->whole.w, control->whole.h) < kTouchSize)
        faults.add("under 44: " + control->id, place);
    }
  }
};

}  // namespace

TEST_CASE("a small screen keeps the size of its type, and reflows") {
  AppState state = first_state();
  for (const float ratio : {1.0F, 2.0F, 3.0F}) CHECK(screen_scale(state, kPhone * ratio, ratio).pixels == ratio);
  for (const float zoom : {2.0F, 3.0F}) CHECK(screen_scale(state, {1920, 1080}, zoom).pixels == zoom);
  CHECK(screen_scale(state, {1366, 625}).pixels == doctest::Approx(625.0 / 720));  // a laptop's browser
  state.presentation.is_on = true;
  CHECK(screen_scale(state, kPhone * 3, 3).pixels == 3);
  CHECK(screen_scale(state, {1920, 1080}).pixels == 2);
}

TEST_CASE_FIXTURE(Phone, "every beat of Explore is laid out in one column") {
  check_every_beat("trained");
  sizes = {kPhone};
  for (const auto& [heads, d_model, tokens] : {std::array{1, 8, 1}, {12, 768, 40}}) {
    use(heads, d_model, tokens);
    check_every_beat(fmt::format("h {}", heads));
  }
  perform([](AppState& edited) { edited.work.opening = worked::kSource; });
  check_every_beat("worked");
  finish();
}

TEST_CASE_FIXTURE(Phone, "so is whatever opens over it, and all that lies further down") {
  const std::map<std::string, Action> panels = {
      {"end", assign(&WindowState::column_scroll, 1e4F)},
      {"middle", assign(&WindowState::column_scroll, 700)},
      {"help", assign(&View::help, true)},
      {"typing", assign(&View::typing, true)},
      {"code", assign(&View::code, true)},
      {"inspector", assign(&View::inspected, {{{Tensor::attn_out}, 3, 5}})},
      {"enlarged", assign(&View::enlarged, Enlargement{{Tensor::w_o}, 5})},
      {"export", assign(&FileUiState::shows_export, true)},
      {"notice", [](AppState& edited) { edited.complain("messages.lab_edit_made"); }},
      {"question", [](AppState& edited) {
         edited.ask("messages.open_this_link", edited.words().plain("common.unknown_words"),
                    {{"open", "messages.open_it", {}}});
       }}};
  for (const auto& [name, open] : panels) {
    perform([](AppState& edited) { std::tie(edited.scene.view, edited.window) = std::tuple<View, WindowState>(); });
    perform(open);
    check_screen(name);
  }
  perform(assign(&OpenDeck::shows_panel, true));
  CHECK(contains(drawing().passages, "desk/note", &Passage::id));
  finish();
}

TEST_CASE_FIXTURE(Phone, "prose has 16 pixels, and what leads on has 44") {
  for (int stop = 0; stop < std::ssize(lesson().stops()); ++stop) {
    perform([&](AppState& edited) { guide::go_to(edited, stop); });
    perform([](AppState& edited) { guide::answer(edited, 1); });
    check_sizes(fmt::format("stop {}", stop));
  }
  perform(guide::leave);
  for (int step = kFirstStep; step <= kLastStep; ++step) {
    seek(lesson().end_of(step, 0));
    check_sizes(fmt::format("step {}", step));
  }
  finish();
}

TEST_CASE_FIXTURE(Phone, "a presented deck reflows, and has a way on and a way out") {
  sizes = {kPhone, {844, 390}};
  perform([](AppState& edited) { adopt(edited, read_scene_file("attention-10", *edited.lesson)); });
  perform(presenting::start);
  for (int clicks = 0; clicks < 100; ++clicks) {
    session.advance(20);
    session.settle();
    check_screen(fmt::format("scene {}, click {}", state().deck.slide + 1, state().deck.cues));
    check_sizes("deck");
    if (control(drawing(), "reader/next").is_disabled) break;
    perform(click(drawing(), "reader/next"));
  }
  CHECK(state().deck.slide + 1 == std::ssize(state().deck.current->slides));
  perform(click(drawing(), "reader/close"));
  CHECK_FALSE(state().presentation.is_on);
  finish();
}

TEST_CASE_FIXTURE(Phone,
                  "a finger moves a wide picture sideways and the column upwards, and the focus brings both along") {
  seek(lesson().end_of("sum"));
  const Vec2 middle = control(drawing(), "picture/pan").rect.centre();
  CHECK_FALSE(slide_at(drawing(), middle, {30, 0}));  // it is at its left end, so that is a swipe
  perform(slide_at(drawing(), middle, {-30, 0}));
  perform(slide_at(drawing(), middle, {0, -20}));
  CHECK(state().window.stage_pan.x == 30);
  CHECK(state().window.column_scroll == 20);

  for (const char* id : {"examples", "gain3", "gain0"}) {
    const Drawing before = drawing();
    REQUIRE(contains(focus_order(before), &control(before, id)));
    perform(control(before, id).reveal);
    CHECK_MESSAGE(control(drawing(), id).rect.w == doctest::Approx(control(drawing(), id).whole.w), id);
    CHECK_MESSAGE(control(drawing(), id).rect.h == doctest::Approx(control(drawing(), id).whole.h), id);
  }
}

TEST_CASE("a finger that lands beside a small button presses the nearest, but not one that is covered") {
  Offscreen screen(64, 64, 1);
  const Theme theme;
  Canvas canvas(screen.fonts(), theme);
  const Action any = [](AppState&) {};
  add_click(canvas, "covered", {100, 0, 20, 20}, any);
  canvas.control("card", {90, 0, 50, 50});
  add_click(canvas, "left", {0, 0, 20, 20}, any);
  add_click(canvas, "right", {30, 0, 20, 20}, any);
  const auto at = [&](Vec2 point) {
    const Control* found = control_near(canvas.drawing, point);
    return found != nullptr ? found->id : "";
  };
  CHECK(at({22, 30}) == "left");
  CHECK(at({27, 10}) == "right");
  CHECK(at({10, 33}).empty());
  CHECK(at({110, 10}) == "card");
}

TEST_SUITE_END();
