#include "app/views/parts/toolbar.hpp"

namespace llmx {

namespace {

constexpr std::array<std::string_view, 4> kStacks = {"", "encoder", "decoder", "cross"};

void take_picker(const Words& say, Canvas& canvas, Rect& row, const char* name, const HeadId& head, int HeadId::* field,
                 int count, const Color& color) {
  if (count == 1) return;
  const int chosen = head.*field;
  const auto show = [=](int other) -> Action {
    if (other < 0 || other >= count) return {};
    HeadId next = head;
    next.*field = other;
    return [next](AppState& state) { actions::select(state, next); };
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
  draw_button(canvas, id, picker,
              {.label = say(field == &HeadId::block ? "labels.layer_named" : "labels.head_named", {{"name", chosen}}),
               .menu = menu,
               .look = Button::Look::chosen,
               .color = color});
}

Menu stack_menu(const Words& say, const Config& config, const HeadId& head, int step) {
  Menu menu;
  for (const Stack stack : {Stack::encoder, Stack::decoder, Stack::cross}) {
    const HeadId other{std::min(head.block, config.grid().blocks_in(stack) - 1), head.index, stack};
    if (!suits_step(config, step, config.layer_of(other))) continue;
    const auto at = static_cast<std::size_t>(stack);
    menu.items.push_back(
        {say.choice("labels.stack", stack == Stack::cross && step > kMixingStep ? at - 1 : at, kStacks),
         step > kMixingStep ? "" : say.choice("labels.stack.about", at, kStacks),
         [other](AppState& state) { actions::select(state, other); }, stack == head.stack});
  }
  return menu;
}

}  // namespace

void take_layer_picker(Canvas& canvas, const Context& context, Rect& row) {
  const HeadId head = context.head();
  if (head.stack != Stack::main) {
    const int step = context.scene.view.enlarged ? 4 : context.scene.moment.step;
    // After attention, a decoder's two layers are one block again.
    const Stack named = head.stack == Stack::cross && step > kMixingStep ? Stack::decoder : head.stack;
    draw_button(canvas, "pick/stack", row.take_left(82, 4).at_most(82, 22),
                {.label = context.words().choice("labels.stack", named, kStacks),
                 .icon = Icon::down,
                 .menu = [config = context.config(), head, step,
                          &say = context.words()] { return stack_menu(say, config, head, step); },
                 .look = Button::Look::chosen});
  }
  take_picker(context, canvas, row, "Layer", head, &HeadId::block, context.config().grid().blocks_in(head.stack), {});
}

void take_head_picker(Canvas& canvas, const Context& context, Rect& row) {
  take_picker(context, canvas, row, "Head", context.head(), &HeadId::index, context.config().heads,
              canvas.theme.head_ink(context.run().head));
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
  canvas.text(id + "/label", place.left_middle(), label,
              as(action ? Role::button : Role::none, {13, action ? theme.ink : theme.disabled}));
}

void take_model_switch(Stage& stage, Rect& row, bool Switches::* field) {
  const SwitchInfo& info = *std::ranges::find(kSwitches, field, &SwitchInfo::field);
  // A layer that has no mask or no scale has no switch for it.
  if (field == &Switches::mask && !stage.config().is_causal(stage.run().layer)) return;
  if (field == &Switches::scale && stage.config().score_scale(stage.run().layer) == 1 &&
      !stage.layer_config().scale_by_d_k)
    return;
  const bool is_on = stage.scene.inputs.interventions.switches.*field;
  const bool possible =
      field != &Switches::output_projection || (stage.config().output_is_square() && stage.config().output_projection);
  const Action flip = [=](AppState& state) { state.scene.inputs.interventions.switches.*field = !is_on; };
  take_toggle(stage.canvas, std::string("switch/") + info.name, row,
              stage.say(std::string("common.switch.") + info.name), is_on, possible ? flip : Action(),
              possible ? stage.say(std::string("labels.switch.") + info.name) : stage.say("labels.only_square_one"));
}

Button deeper_preset_button(const Words& say) {
  return button_for(say, "labels.use_three_blocks",
                    [](AppState& state) { actions::apply_preset(state, kPresets[kDeepPreset]); });
}

Toolbar& Toolbar::layers() {
  take_layer_picker(stage_.canvas, stage_, row_);
  return *this;
}

Toolbar& Toolbar::heads() {
  take_head_picker(stage_.canvas, stage_, row_);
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
