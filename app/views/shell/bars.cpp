
#include "app/views/shell/panels.hpp"

// The bars above and below the stage.
namespace llmx {
namespace {

void draw_training_scrubber(Canvas& canvas, const Context& context, const Compare& compare, Rect area) {
  const auto seek_to = [](float time) -> Action {
    return [time](AppState& state) {
      if (Compare* now = state.scene.compare()) *now = {now->kind, now->seed, std::clamp(time, 0.0F, 1.0F)};
    };
  };
  draw_button(canvas, "play", area.take_left(canvas.button_height(34), 14).at_most(INFINITY, canvas.button_height(30)),
              button_for(context, "window.replay_the_training", actions::toggle_play,
                         compare.playing ? Icon::pause : Icon::play)
                  .styled(Button::Look::filled));
  const sandbox::Comparison* comparison = context.results[kComparison].get();
  const int steps = comparison != nullptr ? comparison->sides[0].recipe.steps : sandbox::Recipe().steps;
  const Values values = {{"step", std::lround(compare.time * steps)}, {"steps", steps}};
  if (area.w >= 700)
    canvas.label("scrubber/step", area.take_right(area.w * 0.45F, 20), context.say("compare.scrubber", values),
                 {kBodyText});
  draw_slider(canvas, "scrubber", area.at_most(area.w, 24),
              {context.say("labels.time"), percent(compare.time), compare.time, seek_to,
               [=](int direction) { return seek_to(compare.time + 0.05F * direction); }});
}

/// There is room for one name. That of a revision, such as step1000, tells more.
std::string model_title(const Context& context) {
  const std::string& source = context.scene.inputs.model.source;
  const ModelPtr& model = context.results.model.model;
  const bool has_revision = model && model->name == source && !model->reference.empty() && model->reference != "main";
  return has_revision ? literal(model->reference) : model_name(context, source);
}

}  // namespace

TextBox input_box(const AppState& state, const Rect& rect) {
  const auto change = [](const std::string& text) { return Action(actions::set_text, text, TextOrigin::user); };
  return {
      "input", rect, state.scene.inputs.input.text, TextBox::Kind::wrapped_line, change, assign(&View::typing, false)};
}

Button model_button(const Context& context) {
  return dropdown(
      model_title(context),
      [state = context.state, host = context.results.host, have = context.results.loading.downloaded] {
        return model_menu(state, host, have);
      },
      kBodyText, context.say("window.choose_a_model"));
}

Button type_button(const Context& context) {
  const bool typing = context.scene.view.typing;
  return button_for(context, typing ? "window.done" : "window.type", assign(&View::typing, !typing))
      .styled(filled_if(typing), kSmallText);
}

Button examples_button(const Context& context) {
  const ModelPtr model = context.results.run ? context.run().model : nullptr;
  return button_for(context, "window.examples", {}, Icon::down)
      .opening([state = context.state, model] { return example_menu(state, model); })
      .styled(Button::Look::outlined, kSmallText);
}

void take_typing_bar(Canvas& canvas, const Context& context, Rect& area) {
  if (!context.scene.view.typing) return;
  Rect row = area.take_top(96).inset(kGap);
  draw_button(canvas, "type", row.take_right(72, kGap).at_most(INFINITY, kTouchSize),
              type_button(context).styled(Button::Look::filled, kLargeText));
  canvas.drawing.text_box = input_box(context.state, row);
}

void draw_input_bar(Canvas& canvas, const Context& context, Rect area) {
  const AppState& state = context.state;
  area = draw_panel(canvas, "input", area, {10, 6});
  draw_button(canvas, "model", area.take_left(112, 10).at_most(112, 32), model_button(context));
  const Rect sizes = area.take_right(area.w > 1300 ? 560 : 496, 12);
  canvas.box("input/rule", {sizes.x - 6, sizes.y + 2, 1, sizes.h - 4}, {canvas.theme.border});
  draw_size_controls(canvas, context, Rect::between(sizes.x + 6, sizes.y, sizes.right(), sizes.bottom()));

  const Rect buttons = area.take_right(88, 8);
  draw_button(canvas, "type", buttons.row(0, 2, 3), type_button(context));
  draw_button(canvas, "examples", buttons.row(1, 2, 3), examples_button(context));
  if (state.scene.view.typing) {
    canvas.drawing.text_box = input_box(state, area);
  } else if (context.results.run) {
    draw_token_strip(canvas, context, area);
  }
}

void draw_transport(Canvas& canvas, const Context& context, Rect area) {
  const Theme& theme = canvas.theme;
  const Moment moment = context.scene.moment;
  const Lesson& lesson = context.lesson();
  const int beats = lesson.beat_count(moment.step);
  const float now = lesson.time_of(moment);
  const bool playing = context.state.playback.until.has_value();
  if (!canvas.is_narrow) area = draw_panel(canvas, "transport", area, {12, 0});

  if (context.scene.compare()) return draw_training_scrubber(canvas, context, *context.scene.compare(), area);

  const auto button = [&](const char* id, const Button& look) {
    draw_button(canvas, id, area.take_left(canvas.button_height(34), 4).at_most(INFINITY, canvas.button_height(30)),
                look);
  };
  button("previous", button_for(context, "window.previous_beat", actions::previous_beat, Icon::previous));
  button("play", button_for(context, "window.play_or_pause", actions::toggle_play, playing ? Icon::pause : Icon::play)
                     .styled(Button::Look::filled));
  button("next",
         button_for(context, "window.next_beat", lesson.next_rest(moment) ? actions::next_beat : Action(), Icon::next));

  if (canvas.is_narrow) {
    Menu menu;
    for (int beat = 0; beat < beats; ++beat) {
      const Moment end = lesson.end_of(moment.step, beat);
      menu.add({context.say(lesson.beat(end).words + ".name"), "", Action(actions::open_beat, end),
                end.beat == moment.beat});
    }
    const std::string name = context.say(lesson.beat(moment).words + ".name");
    draw_button(canvas, "beats", area.at_most(INFINITY, kTouchSize),
                dropdown(name, [menu] { return menu; }, kLargeText));
    return;
  }

  const Settings settings = context.state.settings;
  draw_button(canvas, "playback", area.take_left(60, 4).at_most(60, 30),
              {fmt::format("{}×", settings.speed),
               Icon::up,
               {},
               [settings, &say = context.words()] { return playback_menu(say, settings); },
               context.say("window.speed_and_motion"),
               settings.reduced_motion ? Button::Look::chosen : Button::Look::plain});

  const std::string formula = context.say(fmt::format("step{}.formula", moment.step));
  const TextStyle formula_style = as(Role::formula, {area.w > 1300 ? kLeadText : kLargeText, {}, Align::right});
  const Rect formula_area = area.take_right(area.w * 0.48F, 12);
  canvas.text("formula", {formula_area.right() - 4, formula_area.y + 17}, formula, formula_style);
  canvas.text("formula/sizes", {formula_area.right() - 4, formula_area.bottom() - 11},
              context.say(fmt::format("step{}.sizes", moment.step)), {kSmallText, theme.muted, Align::right});

  area.take_left(8);
  const auto seek_to = [step = moment.step](float time) -> Action {
    return [=](AppState& state) { actions::seek(state, state.lesson->at(step, time)); };
  };
  Slider scrubber{.name = context.say("labels.time"),
                  .value = percent(now),
                  .position = now,
                  .on_move = seek_to,
                  .on_nudge = [=](int direction) { return seek_to(std::clamp(now + 0.01F * direction, 0.0F, 1.0F)); }};
  for (int beat = 1; beat < beats; ++beat) scrubber.ticks.push_back(static_cast<float>(beat) / beats);
  draw_slider(canvas, "scrubber", {area.x, area.y + 6, area.w, 20}, scrubber);
  const Rect names{area.x + scrubber.knob, area.bottom() - 22, area.w - 2 * scrubber.knob, 18};
  for (int beat = 0; beat < beats; ++beat) {
    const std::string id = fmt::format("beat{}", beat);
    const Rect slot = names.column(beat, beats);
    const Moment end = lesson.end_of(moment.step, beat);
    const bool current = end.beat == moment.beat;
    const std::string name = context.say(lesson.beat(end).words + ".name");
    canvas.best_fit(
        id + "/name", slot.centre(), {name, std::to_string(beat + 1)},
        as(Role::button, {kSmallText, current ? theme.accent : theme.muted, Align::centre, current, slot.w - 4}));
    Control& control = add_click(canvas, id, slot, Action(actions::open_beat, end));
    std::tie(control.name, control.is_chosen) = std::tie(name, current);
  }
}

}  // namespace llmx
