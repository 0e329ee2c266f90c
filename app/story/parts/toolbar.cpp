#include "app/story/parts/toolbar.hpp"

namespace llmx {

void take_picker(Canvas& canvas, Rect& row, const char* name, int Setup::* field, int chosen, int count,
                 const Color& color) {
  if (count == 1) return;
  const auto show = [=](int other) -> Action {
    if (other < 0 || other >= count) return {};
    return [=](Scene& scene) { scene.*field = other; };
  };
  const auto menu = [=] {
    Menu list;
    for (int other = 0; other < count; ++other)
      list.items.push_back({std::to_string(other), "", show(other), other == chosen, true});
    return list;
  };
  const std::string id = std::string("pick/") + name;
  Rect picker = row.take_left(118, 10).at_most(118, 22);
  draw_button(canvas, id + "/previous", picker.take_left(22, 2), {.icon = Icon::left, .action = show(chosen - 1)});
  draw_button(canvas, id + "/next", picker.take_right(22, 2), {.icon = Icon::right, .action = show(chosen + 1)});
  draw_button(
      canvas, id, picker,
      {.label = fmt::format("{} {}", name, chosen), .menu = menu, .look = Button::Look::chosen, .color = color});
}

void take_toggle(Canvas& canvas, const std::string& id, Rect& row, const std::string& label, bool is_on,
                 const Action& action, const std::string& tooltip) {
  const Theme& theme = canvas.theme;
  const float width = std::ceil(canvas.width(label, {13})) + 42;
  Rect place = row.take_right(width, 6).at_most(width, 24);
  add_click(canvas, id, place, action, tooltip);
  const Rect track = place.take_left(36).at_most(28, 16);
  canvas.box(id + "/track", track, {is_on && action ? theme.accent : theme.frame, {}, 8});
  canvas.dot(id + "/knob", {is_on ? track.right() - 8 : track.x + 8, track.mid_y()}, 6, theme.panel);
  canvas.text(id + "/label", place.left_middle(), label, {13, action ? theme.ink : theme.disabled});
}

void take_model_switch(Stage& stage, Rect& row, bool Switches::* field) {
  const SwitchInfo& info = *std::ranges::find(kSwitches, field, &SwitchInfo::field);
  const bool is_on = stage.scene.interventions.switches.*field;
  const bool possible =
      field != &Switches::output_projection || (stage.config().output_is_square() && stage.config().output_projection);
  const Action flip = [=](Scene& scene) { scene.interventions.switches.*field = !is_on; };
  take_toggle(stage.canvas, std::string("switch/") + info.name, row,
              stage.say(std::string("common.switch.") + info.name), is_on, possible ? flip : Action(),
              possible ? fmt::format("Off: {}, in every layer.", info.effect) : "Only a square one can be left out.");
}

Button deeper_preset_button() {
  return {"Use three blocks",
          Icon::none,
          [](Scene& scene) { actions::apply_preset(scene, kPresets[kDeepPreset]); },
          {},
          "Trains a deeper sandbox, in a few seconds"};
}

Toolbar& Toolbar::layers() {
  take_picker(stage_.canvas, row_, "Layer", &Setup::layer, stage_.run().layer, stage_.config().layers);
  return *this;
}

Toolbar& Toolbar::heads() {
  take_picker(stage_.canvas, row_, "Head", &Setup::head, stage_.run().head, stage_.config().heads,
              stage_.theme.head_ink(stage_.run().head));
  return *this;
}

Toolbar& Toolbar::model_switch(bool Switches::* field) {
  take_model_switch(stage_, row_, field);
  return *this;
}

Toolbar& Toolbar::toggle(const std::string& id, const std::string& label, bool is_on, const Action& action,
                         const std::string& tooltip) {
  take_toggle(stage_.canvas, id, row_, label, is_on, action, tooltip);
  return *this;
}

Toolbar& Toolbar::button(const std::string& id, const Button& button) {
  if (stage_.audience != Audience::print || button.look == Button::Look::chosen)
    take_button(stage_.canvas, id, row_, Align::right, button);
  return *this;
}

}  // namespace llmx
