// Changes that are found from examples: a difference that is added to a few heads, and gains that are fitted.
#include "app/measurements/measurements.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/state/tuning.hpp"
#include "app/views/lab/form.hpp"
#include "app/views/lab/titles.hpp"
#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/large_picture.hpp"
#include "app/views/parts/reply.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/prompts/cells.hpp"

namespace llmx::side_beats {
namespace {

/// Gives the room under its title.
Rect draw_tuning_card(Stage& stage, const std::string& name, const Rect& card) {
  stage.canvas.box(name + "/card", card, {stage.theme.backdrop, {}, kCardCorner});
  Rect area = card.inset(12, 8);
  stage.canvas.label(name + "/title", area.take_top(24, 2), stage.say("step5.steering." + name), bold(kLargeText));
  return area;
}

void draw_tuning_note(Stage& stage, const std::string& id, const Rect& area, const std::string& markup,
                      bool is_error = false) {
  const auto inside = stage.canvas.clipped(area);
  stage.canvas.paragraph(id, area, markup, {kNoteText, is_error ? stage.theme.error : stage.theme.muted});
}

void draw_steering_choices(Stage& stage, Rect row) {
  const Model& model = *stage.run().model;
  const std::optional<lab::Setup>& sought = stage.state.work.steering;
  const lab::PromptsPtr shown = sought ? sought->prompts : stage.state.window.steered_by;
  if (model.sandbox || model.worked || !can_reply(stage) || model.config().has_encoder()) {
    for (const KnownModel* known : {find_known_model(kGpt2Source), find_known_model(kChatModelSource)})
      take_button(stage.canvas, fmt::format("steer/open/{}", known->name), row, Align::left,
                  {.label = stage.say("step5.steering.open", {{"model", known->name}}),
                   .action = Action(actions::open_source, known->id)});
    return;
  }
  for (const lab::SteeringExample& example : lab::kSteeringExamples) {
    if (example.is_chat != model.vocabulary.chat.has_value()) continue;
    take_button(
        stage.canvas, fmt::format("steer/{}", example.name), row, Align::left,
        button_for(stage, fmt::format("step5.steering.{}", example.name), Action(tuning::steer_by_example, example))
            .styled(chosen_if(shown && shown->name == example.name)));
  }
  const auto own_pairs = [prompts = stage.results.prompts, &say = stage.words()] {
    return Menu{
        {{say("step5.steering.use", {{"set", Markup(prompts_title(say, *prompts))}}), "",
          Action(tuning::steer, prompts)},
         {say("step5.steering.write"), say("step5.steering.write.detail"), Action(lab_actions::open_page, "prompts")}}};
  };
  take_button(stage.canvas, "steer/own", row, Align::left,
              button_for(stage, "step5.steering.own", {}, Icon::down).opening(own_pairs));
}

void draw_first_pair(Stage& stage, const lab::PromptSet& pairs, Rect& area) {
  for (const auto& [side, column] : {std::pair{"wanted", pairs.answer_column(0)}, {"usual", pairs.wrong_column(0)}}) {
    Rect line = area.take_top(20);
    stage.canvas.label(fmt::format("steer/{}", side), line.take_left(60),
                       stage.say(fmt::format("step5.steering.{}", side)), picture_note(stage));
    stage.canvas.label(fmt::format("steer/{}/token", side), line,
                       literal(excerpt(lab::members_of(pairs.table.cell(0, column))[0], 120)),
                       within(line.w, {kBodyText}));
  }
}

void draw_strength(Stage& stage, std::span<const Edit> edits, Rect area) {
  constexpr float kLeast = -kMaxStrength / 2;
  Rect row = area.take_top(26, 6);
  stage.canvas.take_label("steer/heads", row, 8, stage.say("step5.steering.heads"), picture_note(stage));
  for (int at = 0; const Edit& edit : edits) {
    const std::optional<HeadId> head = edit.site.head();
    const Button chip{.label = edit.site.name(),
                      .action = head ? Action(actions::select, *head) : Action(),
                      .look = chosen_if(head == stage.head())};
    if (button_width(stage.canvas, chip) < row.w)
      take_button(stage.canvas, fmt::format("steer/head{}", at++), row, Align::left, chip);
  }
  row = area.take_top(26);
  const float strength = edits[0].scale;
  const auto place_of = [](float value) { return ramp(value, kLeast, kMaxStrength); };
  stage.canvas.take_label("steer/strength/name", row, 8, stage.say("step5.steering.strength"), picture_note(stage));
  stage.canvas.label("steer/strength/value", row.take_right(50, 4), "×" + number(strength, 1),
                     bold(kLargeText, Align::right));
  draw_slider(
      stage.canvas, "steer/strength", row,
      {.name = stage.say("step5.steering.strength"),
       .value = number(strength, 1),
       .position = place_of(strength),
       .on_move = [](float at) { return Action(tuning::set_strength, mix(kLeast, kMaxStrength, at)); },
       .on_nudge = [strength](int direction) { return Action(tuning::set_strength, strength + 0.5F * direction); },
       .knob = 9,
       .ticks = {place_of(0)}});
}

void draw_steering(Stage& stage, const Rect& card) {
  Rect area = draw_tuning_card(stage, "steer", card);
  if (!stage.is_lean()) draw_steering_choices(stage, area.take_top(28, 6));
  std::vector<Edit> edits = stage.scene.inputs.interventions.edits;
  std::erase_if(edits, std::not_fn(&Edit::is_steering));
  const std::optional<lab::Setup>& sought = stage.state.work.steering;
  const std::string error = sought ? stage.results[kSteering].error : "";
  if (!error.empty()) return draw_tuning_note(stage, "steer/error", area, literal(error), /*is_error=*/true);
  if (!sought && edits.empty())
    return draw_tuning_note(stage, "steer/advice", area, stage.say("step5.steering.steer.advice"));
  if (const lab::PromptsPtr pairs = sought ? sought->prompts : stage.state.window.steered_by;
      pairs && !pairs->table.rows.empty())
    draw_first_pair(stage, *pairs, area);
  area.take_top(6);
  sought ? draw_tuning_note(stage, "steer/waiting", area, stage.say("step5.steering.steer.waiting"))
         : draw_strength(stage, edits, area);
}

void draw_fit_buttons(Stage& stage, Rect row) {
  const lab::PromptsPtr& prompts = stage.results.prompts;
  const bool can_fit = stage.config().predicts() && !stage.run().model->worked && !stage.results.model.training;
  draw_button(stage.canvas, "fit/prompts", row.take_left(std::min(190.0F, 0.38F * row.w), 5),
              dropdown(prompts_title(stage, *prompts), prompt_menu(stage)));
  if (stage.state.work.fitting && stage.results[kFit].error.empty())
    return take_button(stage.canvas, "fit/stop", row, Align::left,
                       button_for(stage, "step5.steering.stop", assign(&Work::fitting, {})));
  take_button(stage.canvas, "fit/right", row, Align::left,
              button_for(stage, "step5.steering.to_right", can_fit ? Action(tuning::fit, prompts, false) : Action()));
  if (prompts->has_wrong_answers())
    take_button(stage.canvas, "fit/wrong", row, Align::left,
                button_for(stage, "step5.steering.to_wrong", can_fit ? Action(tuning::fit, prompts, true) : Action()));
}

std::string describe_fit(const Stage& stage, const lab::Fit& fit) {
  const bool is_stopped = !fit.is_done() && !stage.state.work.fitting;
  return stage.say(
      fit.is_done() ? "step5.steering.fitted" : (is_stopped ? "step5.steering.stopped" : "step5.steering.fitting"),
      {{"step", fit.step},
       {"steps", lab::Fit::kSteps},
       {"seen", fit.seen},
       {"unseen", fit.unseen},
       {"before", number(fit.before)},
       {"after", number(fit.is_done() ? fit.after : 0)},
       {"metric", Markup(utf8::to_lower(metric_title(stage, {.metric = fit.metric})))}});
}

void draw_fitting(Stage& stage, const Rect& card) {
  constexpr int kRowsOfGains = lab::kUsualFittedHeads / 2;
  Rect area = draw_tuning_card(stage, "fit", card);
  if (!stage.is_lean()) draw_fit_buttons(stage, area.take_top(28, 6));
  const bool is_fitting = stage.state.work.fitting.has_value();
  if (const std::string error = stage.results[kFit].error; is_fitting && !error.empty())
    return draw_tuning_note(stage, "fit/error", area, literal(error), /*is_error=*/true);
  const lab::Fit* fit = stage.state.window.fit.get();
  if (fit == nullptr)
    return draw_tuning_note(stage, "fit/advice", area,
                            stage.say(is_fitting ? "common.measuring" : "step5.steering.fit.advice"));
  const Rect gains = area.take_top(std::min(26.0F * kRowsOfGains, area.h - 40), 4);
  for (int at = 0; const auto& [head, gain] : fit->gains) {
    const int side = at / kRowsOfGains;
    Rect row = gains.column(side, 2, 24).row(at % kRowsOfGains, kRowsOfGains);
    const std::string id = fmt::format("fit/gain{}", at++);
    stage.canvas.label(id + "/name", row.take_left(stage.config().has_encoder() ? 70 : 44), head.name(),
                       bold(kNoteText, stage.theme.head(head.index)));
    stage.canvas.label(id + "/value", row.take_right(42, 2), "×" + number(stage.scene.inputs.interventions.gain(head)),
                       {kNoteText, {}, Align::right});
    draw_gain_slider(stage.canvas, id, row, {head}, stage.state);
  }
  stage.canvas.paragraph("fit/report", area, describe_fit(stage, *fit), {kNoteText});
}

}  // namespace

void steering(Stage& stage, float /*t*/) {
  Rect area = stage.area.inset(2);
  stage.canvas.figure({"steering", stage.say("step5.steering.title"), stage.area});
  take_reply_for_room(stage, area);
  draw_steering(stage, area.take_top(std::min(210.0F, 0.47F * area.h), 10));
  draw_fitting(stage, area.take_top(std::min(240.0F, area.h)));
  stage.set_caption();
}

}  // namespace llmx::side_beats
