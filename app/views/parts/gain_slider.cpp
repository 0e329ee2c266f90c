#include "app/views/parts/heads.hpp"

namespace llmx {

void draw_gain_slider(Canvas& canvas, const std::string& id, const Rect& rect, const std::vector<HeadId>& heads,
                      const AppState& state, float knob) {
  const float gain = state.scene.inputs.interventions.gain(heads.front());
  const auto set = [heads](float to) -> Action {
    return [heads, to](AppState& edited) {
      for (const HeadId& head : heads) actions::set_gain(edited, head, to);
      if (heads.size() == 1) actions::select(edited, heads.front());
    };
  };
  const float pull = std::min(0.08F, 2.5F / rect.w);
  draw_slider(canvas, id, rect,
              {.name = heads.size() == 1 ? state.words()("labels.gain_of_head", {{"name", heads.front().name()}})
                                         : state.words()("labels.gain_group"),
               .value = number(gain),
               .position = gain / kMaxGain,
               .on_move = [=](float at) { return set(std::abs(at - 0.5F) < pull ? 1 : at * kMaxGain); },
               .on_nudge = [=](int direction) { return set(gain + 0.05F * direction); },
               .tooltip = knob < 7 ? state.words()("labels.gain_of_head_is",
                                                   {{"name", heads.front().index}, {"gain", number(gain)}})
                                   : "",
               .color = heads.size() == 1 ? canvas.theme.head(heads.front().index) : Color(),
               .knob = knob,
               .ticks = knob < 5 ? std::vector<float>() : std::vector{1 / kMaxGain}});
}

void take_reset_button(Canvas& canvas, const Context& context, Rect& area) {
  const Interventions& now = context.scene.inputs.interventions;
  const bool is_damped = !now.gains().empty() || std::ranges::any_of(now.edits, &Edit::suits_any_text);
  draw_button(canvas, "reset", area.take_bottom(canvas.button_height(), 8),
              button_for(context, "labels.reset_all_heads", is_damped ? actions::reset_gains : Action()));
}

}  // namespace llmx
