// How the lesson moves: with no jumps, and the same however a moment is reached.
#include "app/commands/commands.hpp"
#include "app/state/guide.hpp"
#include "app/views/lesson/steps.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/layout_checks.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("motion");

namespace {

/// How much of it can be seen, from 0 to 1.
float presence(const Element& element) {
  const Rect seen = element.rect.inset(-0.5F).intersect(element.clip);
  return seen.empty() ? 0 : element.opacity * std::min(1.0F, std::min(seen.w, seen.h) / 8);
}

/// An element that is on its way out has a suffix, since its id may already be in use again.
std::multimap<std::string, const Element*> by_id(const Drawing& drawing) {
  std::multimap<std::string, const Element*> elements;
  for (const Element& element : drawing.elements)
    elements.emplace(element.id.substr(0, element.id.find('@')), &element);
  return elements;
}

/// Whatever can be seen in one frame must be nearly where it is in the other, and nearly as visible.
void check_follows(const Drawing& a, const Drawing& b, const std::string& place, Faults& faults) {
  constexpr float kLongestMove = 24;
  const auto others = by_id(b);
  for (const auto& [id, element] : by_id(a)) {
    // Running figures change their digits, and so their width, as they count.
    if (presence(*element) < 0.35F || id.starts_with("caption") || id.find("/numbers") != std::string::npos) continue;
    const auto [first, last] = others.equal_range(id);
    const bool followed = std::any_of(first, last, [&](const auto& entry) {
      const Rect& from = element->rect;
      const Rect& to = entry.second->rect;
      const float moved = std::max({std::abs(to.x - from.x), std::abs(to.y - from.y),
                                    std::abs(to.right() - from.right()), std::abs(to.bottom() - from.bottom())});
      return moved < kLongestMove && std::abs(entry.second->opacity - element->opacity) < 0.35F;
    });
    if (!followed) faults.add("jumps: " + id, place);
  }
}

}  // namespace

TEST_CASE_FIXTURE(Harness, "elements move without jumps through every step and from each step to the next") {
  constexpr float kFrame = 1.0F / 60;
  Offscreen screen(1600, 900, 1);
  const Canvas canvas(screen.fonts(), theme);
  const auto stage = [&] { return draw_moment({state(), results()}, canvas, {0, 0, 980, 690}, state().scene.moment); };
  seek(lesson().start_of(kFirstStep));
  perform(actions::toggle_play);

  Faults faults;
  Drawing before = stage();
  while (session.playing()) {
    const Moment earlier = state().scene.moment;
    session.advance(kFrame);
    const bool new_beat = state().scene.moment.beat_end() != earlier.beat_end();
    if (new_beat) session.settle();
    Drawing now = stage();
    const std::string place = fmt::format("step {} beat {} time {:.3f}", state().scene.moment.step,
                                          state().scene.moment.beat, state().scene.moment.progress);
    check_follows(before, now, place, faults);
    check_follows(now, before, place, faults);
    before = std::move(now);
  }
  CHECK(state().scene.moment == lesson().at(kLastStep, 1));
  CHECK_MESSAGE(faults.report().empty(), faults.report());
}

TEST_CASE_FIXTURE(Harness, "each step begins by moving something that the step before ended with") {
  Offscreen screen(1600, 900, 1);
  const Canvas canvas(screen.fonts(), theme);
  for (int step = kFirstStep + 1; step <= kLastStep; ++step) {
    seek(lesson().at(step, 0.01F));
    const auto at = [&](Moment moment) { return draw_moment({state(), results()}, canvas, {0, 0, 980, 690}, moment); };
    const Drawing ending = at(lesson().at(step - 1, 1));
    const auto carried = [&](const Element& element) {
      return (element.travels || std::holds_alternative<Heatmap>(element.shape)) &&
             std::ranges::count(ending.elements, element.id, &Element::id) > 0;
    };
    CAPTURE(step);
    CHECK(std::ranges::any_of(at(lesson().end_of(step, 0)).elements, carried));
  }
}

TEST_CASE_FIXTURE(Harness, "at every stop something travels, and the worked model's sentence stays on stage") {
  Offscreen screen(64, 64, 1);
  const Canvas canvas(screen.fonts(), theme);
  const bool has_real_models = share_real_models();
  for (int stop = 0; stop < std::ssize(lesson().stops()); ++stop) {
    perform(Action(guide::go_to, stop));
    const Page& page = lesson().page(state().scene);
    if (page.is_index() || (page.inputs.model.is_pretrained() && !has_real_models)) continue;
    for (const Rect& area : {Rect{0, 0, 900, 580}, Rect{0, 0, 374, 458}}) {
      INFO(page.id, " in ", area.w);
      // The farthest that one thing goes between two of these moments, in its place or in its length.
      float farthest = 0;
      std::map<std::string, Rect> first_places;
      for (int frame = 0; frame <= 24; ++frame) {
        session.dispatch(Action(guide::seek, mix(kGrowUntil, 1, frame / 24.0F)));
        for (const Element& element : draw_stage_picture({state(), results()}, canvas, area).elements) {
          if (presence(element) < 0.5F || element.id.starts_with("caption")) continue;
          const Rect& first = first_places.try_emplace(element.id, element.rect).first->second;
          farthest = std::max(farthest, std::hypot(element.rect.right() - first.right(), element.rect.y - first.y));
        }
      }
      CHECK(farthest > 25);
      const bool has_other_words = contains(std::array{"scale", "averages", "why-heads", "fill"}, page.id) ||
                                   (page.course != "path" && !page.model.empty());
      if (run().model->worked && !has_other_words) CHECK(first_places.contains("sentence/token0"));
    }
  }
}

TEST_CASE("seeking gives the same picture as playing") {
  Harness played(two_layer_state());
  played.seek(played.lesson().start_of(kFirstStep));
  played.perform(actions::toggle_play);
  Offscreen screen(1280, 720, 1);
  const auto picture = [&](const Harness& harness) {
    return screen.render(harness.draw(screen), harness.theme.panel).pixels;
  };
  while (played.session.playing()) {
    for (int frame = 0; frame < 100; ++frame) played.session.advance(0.173F);
    played.session.settle();
    // It comes from elsewhere in the lesson, and knows only where the other one is now. Both show the Pause button.
    Harness sought(two_layer_state());
    sought.seek(played.state().scene.moment);
    sought.perform([&](AppState& edited) { edited.playback = played.state().playback; });
    CAPTURE(played.state().scene.moment.step);
    CHECK((picture(played) == picture(sought)));
  }
}

TEST_SUITE_END();
