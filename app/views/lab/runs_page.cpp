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
  const auto confirm = [path = run.path] {
    return Menu{{{"Delete it for good", "", [path](AppState& state) { state.effects.emplace_back(DeleteRun{path}); }}}};
  };
  take_button(canvas, id + "/delete", row, Align::right,
              {.label = "Delete", .menu = confirm, .look = Button::Look::plain});
  if (!result) {
    canvas.text(id + "/text", row.left_middle(), literal(run.path) + " is damaged, or from a newer version.",
                shortenable({13, canvas.theme.error, Align::left, false, row.w}));
    return;
  }
  const lab::ResultPtr shown = context.scene.lab.shown_run(result->spec.name());
  const auto compare = [result, shown](AppState& state) {
    lab_actions::show(state, shown);
    state.scene.lab.compared = result;
  };
  const auto show = [result](AppState& state) { lab_actions::show(state, result); };
  const auto resume = [result](AppState& state) {
    lab_actions::show(state, result);
    lab_actions::open_model_of(state, result->identity);
    state.work.experiment = result;
  };
  const std::string obstacle =
      shown ? lab_actions::why_not_comparable(*shown, *result) : "First show another run of this kind";
  take_button(canvas, id + "/compare", row, Align::right,
              {.label = "Compare",
               .action = obstacle.empty() ? compare : Action(),
               .tooltip = obstacle.empty() ? "With " + run_title(*shown) : obstacle});
  take_button(canvas, id + "/show", row, Align::right, {"Show", Icon::none, show});
  if (!result->finished())
    take_button(canvas, id + "/resume", row, Align::right,
                {"Resume", Icon::none, resume, {}, "", Button::Look::chosen});
  canvas.text(id + "/text", {row.x, row.y + 16}, run_title(*result), shortenable({14, {}, Align::left, true, row.w}));
  std::string state = result->finished() ? "" : fmt::format("  ·  stopped at {:.0f}%", 100 * result->progress);
  if (is_outdated(*result, context.results)) state += "  ·  *earlier weights*";
  canvas.text(id + "/about", {row.x, row.y + 35},
              fmt::format("{}{}  ·  {} {}  ·  {}  ·  {}  ·  seed {}", local_time(run.time), state,
                          metric_title(result->spec), number(result->mean_baseline(), 3),
                          counted(std::ssize(result->baseline), "prompt"), run_conditions(*result), result->spec.seed),
              shortenable({kSmallText, canvas.theme.muted, Align::left, false, row.w}));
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
  draw_scrolled(
      stage.canvas, "runs", area, stage.scene.lab.scroll,
      [](AppState& state, float to) { state.scene.lab.scroll = to; },
      [&](Canvas& page, const Rect& room) {
        for (std::size_t at = 0; at < runs.size(); ++at) {
          const Rect row{room.x, room.y + kRunHeight * at, room.w, kRunHeight};
          if (!row.intersect(area).empty()) draw_kept_run(page, stage, fmt::format("runs/{}", at), runs[at], row);
        }
        return kRunHeight * runs.size();
      });
}

}  // namespace llmx
