#include "app/views/parts/dials.hpp"

#include "app/state/guide.hpp"

namespace llmx {
namespace {

/// Outside a course, a picture has no time of its own to be dragged through.
constexpr Dial kFrameDial{"frame", 0, 1, 1e-4F, 1};

}  // namespace

float Dial::of(const View& view) const {
  const auto found = view.dials.find(name);
  return std::clamp(found == view.dials.end() ? usual : found->second, low, std::max(low, high));
}

Action Dial::set(float value) const {
  return [own = name, to = std::clamp(std::round(value / step) * step, low, std::max(low, high))](AppState& state) {
    state.scene.view.dials[own] = to;
    guide::seek(state, 1);
  };
}

void draw_named_slider(Stage& stage, const std::string& id, Rect area, Slider slider) {
  Rect names = Rect(area).take_top(18).inset(kGap, 0);
  stage.canvas.take_label(id + "/value", names, 4, slider.value, within(0.7F * names.w, bold(kBodyText, Align::right)));
  stage.canvas.label(id + "/label", names, slider.name, within(names.w, {kBodyText, stage.theme.muted}));
  slider.knob = 9;
  draw_slider(stage.canvas, id, area.take_bottom(kTouchSize), slider);
}

void draw_dial(Stage& stage, const Dial& dial, const Rect& area, const std::string& name, const std::string& value,
               const Color& color) {
  const float now = dial.of(stage.scene.view);
  draw_named_slider(stage, fmt::format("dial/{}", dial.name), area,
                    {.name = name,
                     .value = value,
                     .position = dial.high > dial.low ? ramp(now, dial.low, dial.high) : 0,
                     .on_move = [dial](float at) { return dial.set(mix(dial.low, dial.high, at)); },
                     .on_nudge = [=](int direction) { return dial.set(now + direction * dial.step); },
                     .color = color});
}

void draw_stepper(Stage& stage, const std::string& id, const Rect& area, const std::string& name,
                  const std::string& value, int now, int count, const std::function<Action(int)>& choose) {
  constexpr int kMostTicks = 12;
  const int last = std::max(1, count - 1);
  const auto go = [=](long to) { return choose(static_cast<int>(std::clamp<long>(to, 0, std::max(0, count - 1)))); };
  Slider slider{.name = name,
                .value = value,
                .position = 1.0F * now / last,
                .on_move = [=](float at) { return go(std::lround(at * last)); },
                .on_nudge = [=](int direction) { return go(now + direction); }};
  for (int at = 0; count <= kMostTicks && at < count; ++at) slider.ticks.push_back(1.0F * at / last);
  draw_named_slider(stage, id, area, slider);
}

int frame_at(const Stage& stage, float t, int count) {
  const bool is_held = !stage.scene.stop() && stage.scene.view.dials.contains(kFrameDial.name);
  return static_cast<int>(std::lround((is_held ? kFrameDial.of(stage.scene.view) : t) * std::max(0, count - 1)));
}

void draw_frame_slider(Stage& stage, const Rect& area, const std::string& name, const std::string& value, int frame,
                       int count) {
  draw_stepper(stage, "dial/frame", area, name, value, frame, count,
               [count, is_stop = stage.scene.stop() != nullptr](int to) {
                 const float share = 1.0F * to / std::max(1, count - 1);
                 return is_stop ? Action(guide::seek, mix(kGrowUntil, 1, share)) : kFrameDial.set(share);
               });
}

}  // namespace llmx
