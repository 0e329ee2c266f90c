#include "app/views/lab/lab.hpp"

#include <fmt/format.h>
#include "app/views/parts/reply.hpp"
#include "app/views/shell/panels.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

void draw_page_tabs(Canvas& canvas, const Context& context, Rect row) {
  const AppState& state = context.state;
  for (const std::string_view id : lab_pages()) {
    const std::string page(id);
    take_button(canvas, "lab/" + page, row, Align::left,
                {context.say_or("lab." + page, capitalized(page)),
                 Icon::none,
                 Action(lab_actions::open_page, page),
                 {},
                 "",
                 page == state.scene.lab.page ? Button::Look::chosen : Button::Look::plain,
                 14});
    row.take_left(6);
  }
  if (!state.work.experiment) {
    if (can_reply(context) && !has_reply_panel(context))
      take_button(canvas, "reply/open", row, Align::right, reply_button(context));
    return;
  }
  const lab::ResultPtr running = state.scene.lab.shown_run(state.work.experiment->spec.name());
  const float share = running ? running->progress : 0;
  take_button(canvas, "lab/cancel", row, Align::right,
              button_for(context, "experiments.cancel", assign(&Work::experiment, nullptr)));
  canvas.label("lab/progress/share", row.take_right(40, 8), fmt::format("{:.0f}%", std::floor(100 * share)),
               bold(kNoteText, Align::right));
  draw_bar(canvas, "lab/progress", row.take_right(std::min(220.0F, row.w - 8)).at_most(220, 10), share, {},
           canvas.theme.accent);
}

Menu export_menu(const Words& say, const lab::ResultPtr& result) {
  const char* id = result->spec.as<lab::Curve>() != nullptr ? "curve" : "map";
  if (result->spec.as<lab::Share>() != nullptr)
    id = result->spec.as<lab::Circuit>() != nullptr ? "circuit" : "faithfulness";
  return {{{say("experiments.a_figure"), "Ctrl+E", lab_actions::export_figure(id)},
           {say("experiments.results_csv"), say("experiments.row_each_head"), lab_actions::save_results(result, "csv")},
           {say("experiments.every_prompt_result"), "", lab_actions::save_per_prompt(result)},
           {say("experiments.whole_run_json"), say("experiments.reopen_repeat"),
            lab_actions::save_results(result, "json")}}};
}

std::string caption_of(const Words& say, const lab::ExperimentResult& result, bool is_running) {
  const auto measured = lab::count_measured(result.baseline);
  const float accuracy = result.baseline_accuracy();
  const bool adds_accuracy = !std::isnan(accuracy) && result.spec.metric != lab::Metric::accuracy;
  std::string caption =
      say("experiments.baseline_over",
          {{"baseline", number(result.mean_baseline(), 3)},
           {"metric", Markup(utf8::to_lower(metric_title(say, result.spec)))},
           {"correct", Markup(adds_accuracy ? say("experiments.correct", {{"accuracy", percent(accuracy)}}) : "")},
           {"prompts", say.count(measured, "prompt")},
           {"conditions", Markup(run_conditions(say, result))}});
  if (!result.finished())
    caption += is_running ? " " + say("experiments.still_running_numbers") : " " + say("experiments.stopped_early_run");
  return result.warnings.empty() ? caption : caption + " " + literal(excerpt(result.warnings.front(), 90));
}

}  // namespace

void draw_lab(Canvas& canvas, const Context& context, Rect area) {
  const std::string& page = context.scene.lab.page;
  draw_page_tabs(canvas, context, draw_panel(canvas, "lab/card", area.take_top(40, kGap), {8, 0}));

  const float side_width = std::round(mix(262, 304, ramp(area.w, 1264, 1584)));
  const Rect left = draw_panel(canvas, "lesson/card", area.take_left(side_width, kGap));
  if (context.state.deck.shows_panel) {
    draw_deck_panel(canvas, context, left);
  } else if (context.results.run) {
    (context.scene.view.inspected.empty() ? draw_lab_settings : draw_inspector)(canvas, context, left);
  }
  if (has_reply_panel(context)) {
    draw_reply_panel(canvas, context,
                     draw_panel(canvas, "reply/card", area.take_right(kReplyPanelWidth, kGap), {14, 10}));
  } else if (page == "sweep" || page == "heads" || page == "weights") {
    const Rect right = draw_panel(canvas, "detail/card", area.take_right(side_width + 8, kGap), {14, 10});
    const lab::ResultPtr shown =
        page == "sweep" ? context.scene.lab.shown_run("sweep") : context.results[kProfiles].value;
    if (context.results.run && page == "weights") draw_weights_detail(canvas, context, right);
    if (context.results.run && page != "weights") draw_head_detail(canvas, context, shown, right);
  } else if (page == "group") {
    Rect right = draw_panel(canvas, "prediction/card", area.take_right(228, kGap), {14, 10});
    if (context.results.run) draw_prediction_panel(canvas, context, right.take_top(320));
  }
  draw_panel(canvas, "stage", area);
  draw_stage(canvas, context, Rect::between(area.x + 12, area.y + 10, area.right() - 12, area.bottom() - 4));
}

void draw_lab_picture(Stage& stage) {
  const std::map<std::string, void (*)(Stage&)> own = {{"prompts", draw_prompt_table}, {"sweep", draw_sweep},
                                                       {"heads", draw_head_measures},  {"weights", draw_weights},
                                                       {"group", draw_group},          {"circuit", draw_circuit},
                                                       {"act", draw_edited_models},    {"runs", draw_runs}};
  (own.contains(stage.scene.lab.page) ? own.at(stage.scene.lab.page) : draw_result)(stage);
}

std::string lab_page_title(const Context& context) {
  return context.say_or(fmt::format("lab.{}.title", context.scene.lab.page), capitalized(context.scene.lab.page));
}

bool can_stand_alone(const std::string& page, const std::string& figure) {
  if (figure == "map") return page != "group";
  return figure == "largest" || figure == "comparison" || figure == "curve" || figure == "circuit";
}

bool draw_run_heading(Stage& stage, const lab::ResultPtr& result) {
  if (!result || result->rows.empty()) {
    const std::string advice = stage.state.work.experiment
                                   ? stage.say("common.measuring")
                                   : stage.say_or(fmt::format("lab.{}.empty", stage.scene.lab.page), "");
    stage.canvas.paragraph("lab/empty", stage.area.at_most(std::min(420.0F, stage.area.w - 20), 110), advice,
                           {kBodyText, stage.theme.muted, Align::centre});
    return false;
  }
  if (!stage.lone_figure.empty()) return true;
  Rect row = stage.area.take_top(28, 8);
  if (!stage.is_lean()) {
    if (const auto& trail = stage.scene.lab.trail; !trail.empty() && result->spec.as<lab::Sweep>() != nullptr)
      take_button(stage.canvas, "lab/back", row, Align::left,
                  {.icon = Icon::undo,
                   .action = lab_actions::go_back,
                   .tooltip = stage.say("experiments.back_to", {{"run", Markup(run_title(stage, *trail.back()))}})});
    take_button(stage.canvas, "lab/export", row, Align::right,
                button_for(stage, "experiments.export", {}, Icon::down).opening([result, &say = stage.words()] {
                  return export_menu(say, result);
                }));
    if (!lab_actions::is_about(*result, *stage.run().model))
      take_button(
          stage.canvas, "lab/open-model", row, Align::right,
          button_for(stage, "experiments.open_its_model", Action(lab_actions::open_model_of, result->identity)));
  }
  stage.canvas.label("lab/run-title", row, run_title(stage, *result), within(row.w, bold(kBodyText)));

  if (is_outdated(*result, stage.results)) {
    const Rect strip = stage.area.take_top(26, 6);
    stage.canvas.box("lab/outdated", strip, {stage.theme.warning_wash, {}, kCorner});
    stage.canvas.best_fit("lab/outdated/text", strip.inset(8, 0).left_middle(),
                          {stage.say("experiments.model_weights_have"), stage.say("experiments.weights_have_changed")},
                          {kNoteText, stage.theme.warning, Align::left, false, strip.w - 16});
  }
  stage.caption = caption_of(stage, *result, stage.state.work.experiment != nullptr);
  return true;
}

}  // namespace llmx
