#include "app/views/parts/toolbar.hpp"
#include "core/sandbox/training.hpp"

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
    return Action(actions::select, next);
  };
  const auto menu = [=] {
    Menu list;
    for (int other = 0; other < count; ++other)
      list.add({std::to_string(other), "", show(other), other == chosen, true});
    return list;
  };
  const std::string id = std::string("pick/") + name;
  Rect picker = row.take_left(118, 10).at_most(118, 22);
  const std::string noun = field == &HeadId::block ? "layer" : "head";
  draw_button(canvas, id + "/previous", picker.take_left(22, 2),
              {.icon = Icon::left, .action = show(chosen - 1), .name = say(fmt::format("labels.previous_{}", noun))});
  draw_button(canvas, id + "/next", picker.take_right(22, 2),
              {.icon = Icon::right, .action = show(chosen + 1), .name = say(fmt::format("labels.next_{}", noun))});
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
    menu.add({say.choice("labels.stack", stack == Stack::cross && step > kMixingStep ? at - 1 : at, kStacks),
              step > kMixingStep ? "" : say.choice("labels.stack.about", at, kStacks), Action(actions::select, other),
              stack == head.stack});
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

Toolbar& Toolbar::toggle(const std::string& id, const std::string& label, bool is_on, const Action& action,
                         const std::string& tooltip) {
  Canvas& canvas = stage_.canvas;
  const Theme& theme = canvas.theme;
  const float width = std::ceil(canvas.width(label, {kNoteText})) + 42;
  Rect place = row_.take_right(width, 6).at_most(width, 24);
  Control& control = add_click(canvas, id, place, action, tooltip);
  std::tie(control.name, control.is_chosen, control.is_disabled) = std::tuple(label, is_on, !action);
  const Rect track = place.take_left(36).at_most(28, 16);
  canvas.box(id + "/track", track, {is_on && action ? theme.accent : theme.frame, {}, kCorner});
  canvas.dot(id + "/knob", {is_on ? track.right() - 8 : track.x + 8, track.mid_y()}, 6, theme.panel);
  canvas.label(id + "/label", place, label, as(Role::button, {kNoteText, action ? theme.ink : theme.disabled}));
  return *this;
}

Toolbar& Toolbar::model_switch(bool Switches::* field) {
  const SwitchInfo& info = *std::ranges::find(kSwitches, field, &SwitchInfo::field);
  // A layer that has no mask or no scale has no switch for it.
  if (field == &Switches::mask && !stage_.config().is_causal(stage_.run().layer)) return *this;
  if (field == &Switches::scale && stage_.config().score_scale(stage_.run().layer) == 1 &&
      !stage_.layer_config().scale_by_d_k)
    return *this;
  const bool is_on = stage_.scene.inputs.interventions.switches.*field;
  const bool possible = field != &Switches::output_projection ||
                        (stage_.config().output_is_square() && stage_.config().output_projection);
  const Action flip = [=](AppState& state) { state.scene.inputs.interventions.switches.*field = !is_on; };
  return toggle(
      std::string("switch/") + info.name, stage_.say(std::string("common.switch.") + info.name), is_on,
      possible ? flip : Action(),
      possible ? stage_.say(std::string("labels.switch.") + info.name) : stage_.say("labels.only_square_one"));
}

Button deeper_preset_button(const Words& say) {
  return button_for(say, "labels.use_three_blocks", Action(actions::apply_preset, kPresets[kDeepPreset]));
}

Toolbar& Toolbar::layers() {
  take_layer_picker(stage_.canvas, stage_, row_);
  return *this;
}

Toolbar& Toolbar::heads() {
  take_head_picker(stage_.canvas, stage_, row_);
  return *this;
}

Toolbar& Toolbar::button(const std::string& id, const Button& button) {
  if (stage_.audience != Audience::print || button.look == Button::Look::chosen)
    take_button(stage_.canvas, id, row_, Align::right, button);
  return *this;
}

Action set_training(Training training) {
  return [training](AppState& state) { state.scene.inputs.model.training = training; };
}

Button train_button(const Context& context) {
  constexpr double kBytesWorthNaming = 2e8;
  std::string label = context.say("labels.train");
  if (const auto& seconds = context.results.model.seconds_to_train) {
    label += context.say("labels.train_time", {{"time", duration(*seconds)}});
    if (const double bytes = sandbox::bytes_to_train(context.config()); bytes > kBytesWorthNaming)
      label += context.say("labels.train_memory", {{"size", number(bytes / 1e9, 1)}});
  }
  return {.label = label, .action = set_training(Training::requested), .look = Button::Look::filled, .size = kBodyText};
}

}  // namespace llmx
