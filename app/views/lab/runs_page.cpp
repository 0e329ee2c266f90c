#include <fmt/format.h>
#include "app/views/lab/lab.hpp"
#include "app/widgets/forms.hpp"
#include "core/base/system.hpp"

namespace llmx {
namespace {

constexpr float kRunHeight = 50;

void draw_kept_run(Canvas& canvas, const Context& context, const std::string& id, const KeptRun& run, Rect row) {
  const lab::ResultPtr& result = run.result;
  canvas.box(id + "/rule", {row.x, row.bottom() - 1, row.w, 1}, {canvas.theme.border});
  const auto confirm = [path = run.path, &say = context.words()] {
    return Menu{{{say("experiments.delete_good"), "",
                  [path](AppState& state) { state.effects.emplace_back(DeleteRun{path}); }}}};
  };
  take_button(canvas, id + "/delete", row, Align::right,
              button_for(context, "experiments.delete").opening(confirm).styled(Button::Look::plain));
  if (!result) {
    canvas.label(id + "/text", row, context.say("experiments.damaged_from_newer", {{"path", run.path}}),
                 within(row.w, {kNoteText, canvas.theme.error}));
    return;
  }
  const lab::ResultPtr shown = context.scene.lab.shown_run(result->spec.name());
  const auto compare = [result, shown](AppState& state) {
    lab_actions::show(state, shown);
    state.scene.lab.compared = result;
  };
  const auto show = Action(lab_actions::show, result);
  const auto resume = [result](AppState& state) {
    lab_actions::show(state, result);
    lab_actions::open_model_of(state, result->identity);
    state.work.experiment = result;
  };
  const std::string obstacle = shown ? lab_actions::why_not_comparable(*shown, *result) : "experiments.unlike.alone";
  take_button(
      canvas, id + "/compare", row, Align::right,
      {.label = context.say("experiments.compare"),
       .action = obstacle.empty() ? compare : Action(),
       .tooltip = obstacle.empty() ? context.say("experiments.with_run", {{"run", Markup(run_title(context, *shown))}})
                                   : context.say(obstacle)});
  take_button(canvas, id + "/show", row, Align::right, button_for(context, "experiments.show_run", show));
  if (!result->finished())
    take_button(canvas, id + "/resume", row, Align::right,
                button_for(context, "experiments.resume", resume).styled(Button::Look::chosen));
  canvas.text(id + "/text", {row.x, row.y + 16}, run_title(context, *result), within(row.w, bold(kBodyText)));
  std::string state = result->finished() ? ""
                                         : "  ·  " + context.say("experiments.stopped_at",
                                                                 {{"progress", number(100 * result->progress, 0)}});
  if (is_outdated(*result, context.results)) state += "  ·  " + context.say("experiments.earlier_weights");
  canvas.text(
      id + "/about", {row.x, row.y + 35},
      context.say("experiments.run_summary", {{"time", local_time(run.time)},
                                              {"state", Markup(state)},
                                              {"metric", Markup(metric_title(context, result->spec))},
                                              {"baseline", number(result->mean_baseline(), 3)},
                                              {"prompts", context.count(std::ssize(result->baseline), "prompt")},
                                              {"conditions", Markup(run_conditions(context, *result))},
                                              {"seed", result->spec.seed}}),
      within(row.w, {kSmallText, canvas.theme.muted}));
}

}  // namespace

void draw_runs(Stage& stage) {
  if (!stage.results[kRuns] || stage.results[kRuns]->empty()) {
    draw_run_heading(stage, nullptr);
    return;
  }
  const std::vector<KeptRun>& runs = *stage.results[kRuns];
  Rect area = stage.area;
  area.take_right(12);
  draw_rows(stage.canvas, "runs", area, scroll_of(stage.scene.lab, &LabView::scroll), runs.size(), kRunHeight,
            [&](Canvas& page, std::size_t at, const Rect& row) {
              draw_kept_run(page, stage, fmt::format("runs/{}", at), runs[at], row);
            });
}

}  // namespace llmx
