#include "app/views/lab/lab.hpp"

#include <fmt/format.h>
#include "app/views/lab/heads_pages.hpp"
#include "app/views/parts/reply.hpp"
#include "app/views/shell/panels.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

/// The questions, and then the pages of the one that is open.
void take_tabs(Canvas& canvas, const Context& context, Rect& row) {
  const std::string& open = context.scene.lab.page;
  const auto tab = [&](const std::string& id, const std::string& label, std::string_view page, Button::Look look) {
    take_button(
        canvas, id, row, Align::left,
        {.label = label, .action = Action(lab_actions::open_page, std::string(page)), .look = look, .size = kNoteText});
  };
  std::vector<std::string_view> pages;
  for (const LabQuestion& question : lab_questions()) {
    const bool is_open = contains(question.pages, open);
    if (is_open && question.pages.size() > 1) pages = question.pages;
    tab(fmt::format("lab/{}", is_open && question.pages.size() > 1 ? question.id : question.pages[0]),
        context.say(fmt::format("lab.question.{}", question.id)), is_open ? open : question.pages[0],
        is_open ? Button::Look::chosen : Button::Look::plain);
  }
  if (pages.empty()) return;
  canvas.box("lab/divider", row.take_left(13, 4).at_most(1, 22), {canvas.theme.frame});
  for (const std::string_view page : pages)
    tab(fmt::format("lab/{}", page), context.say_or(fmt::format("lab.{}", page), capitalized(std::string(page))), page,
        page == open ? Button::Look::chosen : Button::Look::plain);
}

void draw_page_tabs(Canvas& canvas, const Context& context, Rect row) {
  const AppState& state = context.state;
  take_tabs(canvas, context, row);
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
  if (row.w > 30)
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

}  // namespace

std::string run_caption(const Context& context, const lab::ExperimentResult& result) {
  const Words& say = context;
  const bool is_running = context.state.work.experiment != nullptr;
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
  if (const float clean = lab::mean_of(result.own.as<lab::SweepFindings>().clean); !std::isnan(clean))
    caption += " " + say("experiments.clean_scores", {{"clean", number(clean, 3)}});
  if (!result.finished())
    caption += is_running ? " " + say("experiments.still_running_numbers") : " " + say("experiments.stopped_early_run");
  return result.warnings.empty() ? caption : caption + " " + literal(excerpt(result.warnings.front(), 90));
}

void draw_advice(Stage& stage, const std::string& markup) {
  const TextStyle style{kBodyText, stage.theme.muted, Align::centre};
  const float width = std::min(420.0F, stage.area.w - 20);
  stage.canvas.paragraph(
      "lab/empty", stage.area.at_most(width, stage.canvas.paragraph_height(width, markup, style) + 50), markup, style);
}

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
  const LabView& view = context.scene.lab;
  const bool shows_head =
      page == "sweep" || (page == "heads" && !view.shows_table && !shows_foreign_scan(context.scene, context.results));
  if (has_reply_panel(context)) {
    Rect right = area.take_right(kReplyPanelWidth, kGap);
    // The head's pattern stays in sight, since cutting one of its links is a way to change the reply.
    if (shows_head && context.results.run && right.h > 480)
      draw_head_pattern(canvas, context, nullptr,
                        draw_panel(canvas, "detail/card", right.take_top(right.h - 330, kGap), {14, 8}));
    draw_reply_panel(canvas, context, draw_panel(canvas, "reply/card", right, {14, 10}));
  } else if (shows_head) {
    const Rect right = draw_panel(canvas, "detail/card", area.take_right(side_width + 8, kGap), {14, 10});
    const MeasuredOn source = page == "sweep" ? MeasuredOn::prompts : source_of(view.measure);
    lab::ResultPtr shown = source == MeasuredOn::text ? nullptr : context.results[kProfiles].value;
    if (page == "sweep" || view.measure == HeadMeasure::effect) shown = view.shown_run("sweep");
    if (context.results.run && source == MeasuredOn::weights) draw_weights_detail(canvas, context, right);
    if (context.results.run && source != MeasuredOn::weights) draw_head_detail(canvas, context, shown, right);
  } else if (page == "group") {
    Rect right = draw_panel(canvas, "prediction/card", area.take_right(228, kGap), {14, 10});
    if (context.results.run) draw_prediction_panel(canvas, context, right.take_top(320));
  }
  draw_panel(canvas, "stage", area);
  draw_stage(canvas, context, Rect::between(area.x + 12, area.y + 10, area.right() - 12, area.bottom() - 4));
}

void draw_lab_picture(Stage& stage) {
  const std::map<std::string, void (*)(Stage&)> own = {
      {"prompts", draw_prompt_table}, {"sweep", draw_sweep},       {"heads", draw_all_heads}, {"head", draw_head_page},
      {"corpus", draw_corpus_page},   {"models", draw_two_models}, {"replies", draw_replies}, {"group", draw_group},
      {"circuit", draw_circuit},      {"act", draw_edited_models}, {"runs", draw_runs}};
  (own.contains(stage.scene.lab.page) ? own.at(stage.scene.lab.page) : draw_result)(stage);
}

std::string lab_page_title(const Context& context) {
  return context.say_or(fmt::format("lab.{}.title", context.scene.lab.page), capitalized(context.scene.lab.page));
}

bool can_stand_alone(const std::string& page, const std::string& figure) {
  if (figure == "map") return page != "group" && page != "models";
  return figure == "largest" || figure == "comparison" || figure == "curve" ||
         (figure == "losses" && page == "corpus") || figure == "circuit";
}

bool draw_run_heading(Stage& stage, const lab::ResultPtr& result) {
  if (!result || result->rows.empty()) {
    const bool is_coming = stage.state.work.experiment != nullptr;
    draw_advice(stage, is_coming ? stage.say("common.measuring")
                                 : stage.say_or(fmt::format("lab.{}.empty", stage.scene.lab.page), ""));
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
  stage.caption = run_caption(stage, *result);
  return true;
}

}  // namespace llmx
