#include "app/views/parts/size_slider.hpp"

namespace llmx {

void draw_size_slider(Canvas& canvas, const std::string& id, Rect area, const std::string& label,
                      const std::vector<int>& choices, int value, const std::function<Action(int)>& set) {
  const Rect names = Rect(area).take_top(20).inset(kGap, 0);
  canvas.label(id + "/label", names, label, {kBodyText, canvas.theme.muted});
  canvas.label(id + "/value", names, std::to_string(value), bold(kLargeText, Align::right));
  const auto last = std::ssize(choices) - 1;
  const auto now = std::min(std::ranges::lower_bound(choices, value) - choices.begin(), last);
  const auto choose = [=](std::ptrdiff_t at) { return set(choices[std::clamp<std::ptrdiff_t>(at, 0, last)]); };
  Slider slider{.name = label,
                .value = std::to_string(value),
                .position = 1.0F * now / last,
                .on_move = [=](float at) { return choose(std::lround(at * last)); },
                .on_nudge = [=](int direction) { return choose(now + direction); },
                .knob = 9};
  for (std::ptrdiff_t at = 0; at <= last; ++at) slider.ticks.push_back(1.0F * at / last);
  draw_slider(canvas, id, area.take_bottom(kTouchSize), slider);
}

}  // namespace llmx
