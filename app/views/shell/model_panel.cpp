#include "app/state/weight_edits.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/plot.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

void draw_training(Canvas& canvas, const Context& context, const sandbox::History& history, Rect area) {
  const std::optional<double> left = context.results.model.seconds_to_train;
  draw_panel_title(
      canvas, "training", area, context.say("window.training"),
      context.say("window.step_of",
                  {{"step", history.losses.size()},
                   {"steps", history.recipe.steps},
                   {"time_left", Markup(left ? context.say("window.about_left", {{"time", duration(*left)}}) : "")}}));
  draw_button(canvas, "training/cancel", area.take_bottom(28, 8),
              button_for(context, "training.stop", set_training(Training::withheld)));
  const std::string loss =
      history.losses.empty() ? "" : context.say("window.loss_lower_better", {{"loss", number(history.losses.back())}});
  canvas.label("training/loss", area.take_bottom(18, 4), loss, {kNoteText});
  Stage stage{context, canvas, canvas.theme, area, context.scene.moment};
  const Plot plot(stage, "training/plot", area,
                  {context.say("labels.step"), 0, static_cast<float>(history.recipe.steps)},
                  {context.say("labels.loss"), 0, 7, false, {0, 2, 4, 6}});
  plot.line("curve", loss_curve(history.losses), canvas.theme.accent);
}

void draw_untrained(Canvas& canvas, const Context& context, Rect area) {
  const bool dragging = context.scene.inputs.model.training == Training::previewing;
  draw_panel_title(canvas, "untrained", area, context.say("window.untrained"), context.say("window.random_weights"));
  const char* entry = dragging && context.results.model.is_quick ? "common.untrained.quick" : "common.untrained";
  canvas.take_paragraph("untrained/about", area, 12, context.say(entry), {kNoteText});
  if (!context.results.model.seconds_to_train) return;
  draw_button(canvas, "train", area.take_top(32, 6), train_button(context));
  const Config& config = context.config();
  for (const Preset& preset : kPresets) {
    if (preset.real_model == nullptr || preset.heads != config.heads || preset.d_model != config.d_model) continue;
    draw_button(canvas, "open-real", area.take_top(30),
                {context.say("window.open_the_real", {{"model", Markup(model_name(context, preset.real_model))}}),
                 Icon::none, Action(actions::open_source, preset.real_model)});
  }
}

void draw_skill(Canvas& canvas, const Context& context, int skill, float now, float before, Rect row) {
  const Theme& theme = canvas.theme;
  const sandbox::SkillInfo info = context.skills().at(skill);
  const std::string id = std::string("skill/") + info.name;
  const bool altered = context.run().interventions != Interventions();
  const sandbox::HeadRole* role =
      context.results[kRoles] ? sandbox::head_for_skill(*context.results[kRoles], skill) : nullptr;
  const Action demonstrate = role != nullptr ? Action(actions::demonstrate, *role, skill) : Action();
  add_click(canvas, id, row.inset(-5, 1), demonstrate,
            context.say("window.guessing_scores",
                        {{"skill", Markup(skill_title(context, skill))},
                         {"question", Markup(context.say(fmt::format("labels.skill.{}.question", info.name)))},
                         {"chance", percent(info.chance)},
                         {"click", Markup(role ? "\n" + context.say("window.click_sentence_shows") : "")}}));

  row = row.at_most(row.w, 32);
  const Rect top = row.take_top(18, 1);
  canvas.label(id + "/name", top, skill_title(context, skill), {kNoteText});
  const Rect value = canvas.label(id + "/value", top, percent(now), bold(kNoteText, Align::right));
  if (altered)
    canvas.text(id + "/plain", {value.x - 5, top.mid_y()}, percent(before) + " →",
                {kSmallText, theme.muted, Align::right});
  const Rect bar = row.take_top(10);
  draw_bar(canvas, id, bar, now, altered ? std::optional(before) : std::nullopt, theme.accent);
  const Vec2 chance{bar.x + bar.w * info.chance, bar.mid_y()};
  canvas.box(id + "/chance", Rect::around(chance, 4, bar.h + 6), {theme.ink, theme.panel});
}

void draw_skills(Canvas& canvas, const Context& context, Rect area) {
  const Results& results = context.results;
  const float top = area.y;
  canvas.figure({"skills", context.say("window.skills"), area});
  draw_panel_title(canvas, "skills", area, context.say("window.skills"),
                   context.run().model->speaks_language()
                       ? context.say("window.on_unseen_sentences", {{"count", grouped(sandbox::kTestSentences)}})
                       : context.say("window.on_unseen"));
  const Rect key =
      canvas.text("skills/chance", {area.right(), top + 12}, context.say("window.chance"), canvas.note(Align::right));
  canvas.box("skills/chance-mark", Rect::around({key.x - 6, key.mid_y()}, 2, 13), {canvas.theme.ink});
  if (!results[kSkills] || !results[kPlainSkills]) {
    canvas.label("skills/waiting", area, context.say_waiting("common.measuring"),
                 {kNoteText, canvas.theme.muted, Align::centre});
    return;
  }
  for (int skill = 0; skill < std::ssize(*results[kSkills]); ++skill) {
    draw_skill(canvas, context, skill, results[kSkills]->at(skill), results[kPlainSkills]->at(skill),
               area.row(skill, sandbox::kSkillCount));
  }
}

void draw_worked_panel(Canvas& canvas, const Context& context, Rect area) {
  const auto edits = std::ssize(context.scene.inputs.model.edits);
  draw_button(canvas, "worked/restore", area.take_bottom(canvas.button_height(), 4),
              {.label = edits > 0 ? context.say("window.take_back", {{"edits", context.count(edits, "edit")}})
                                  : context.say("window.no_weight_edited"),
               .action = edits > 0 ? Action(set_weight_edits, {}) : Action()});
  draw_panel_title(canvas, "worked", area, context.say("worked.panel.title"), context.say("worked.panel.subtitle"));
  canvas.paragraph("worked/about", area, context.say("worked.panel.text"), {canvas.prose_size(kNoteText)});
}

}  // namespace

void draw_model_panel(Canvas& canvas, const Context& context, Rect area) {
  const auto& history = context.run().model->sandbox;
  if (history && !history->trained()) {
    if (context.results.model.training || !history->untrained()) {
      draw_training(canvas, context, *history, area);
    } else {
      draw_untrained(canvas, context, area);
    }
    return;
  }
  take_reset_button(canvas, context, area);
  if (history && history->recipe.until > 0 && context.scene.inputs.model.is_sandbox())
    draw_button(canvas, "training/go-on", area.take_bottom(canvas.button_height(), 4),
                button_for(context, "training.go_on", actions::train_on));
  if (!context.skills().empty()) {
    draw_skills(canvas, context, area);
  } else if (context.run().model->worked) {
    draw_worked_panel(canvas, context, area);
  } else {
    draw_head_map(canvas, context, area);
  }
}

}  // namespace llmx
