// The pages that plot the metric as heads are turned down.
#include <fmt/format.h>
#include "app/views/lab/lab.hpp"
#include "app/widgets/plot.hpp"

namespace llmx {
namespace {

float across_of(const lab::ExperimentResult& record, const lab::ResultRow& line) {
  return record.plan.kind == lab::Kind::dose ? line.gain : static_cast<float>(record.subject.heads_left(line.heads));
}

std::vector<Vec2> curve_of(const lab::ExperimentResult& record, int control) {
  std::vector<Vec2> points;
  const float baseline = record.mean_baseline();
  for (const lab::ResultRow& line : record.lines) {
    if (line.control == control) points.push_back({across_of(record, line), baseline + line.effect.mean});
  }
  return points;
}

std::string describe_point(const lab::ExperimentResult& record, const lab::ResultRow& line) {
  std::string change =
      fmt::format("{} {}\nChange {}", metric_title(record.plan), interval_text(line.level), interval_text(line.effect));
  if (!std::isnan(line.accuracy())) change += fmt::format("\n{} correct", percent(line.accuracy()));
  if (record.plan.kind == lab::Kind::dose) return fmt::format("Gain {}\n{}", line.gain, change);
  return fmt::format("{} left. A click mutes the others.\n{}", counted(record.subject.heads_left(line.heads), "head"),
                     change);
}

/// Under a curve, whose own metric may hide that the answers have become guesses.
void draw_accuracy(Stage& stage, const Rect& area, const lab::ExperimentResult& record, PlotAxis across) {
  across.name.clear();
  const Plot plot(stage.canvas, "accuracy", area, std::move(across), {"accuracy", 0, 1, false, {0, 0.5F, 1}});
  for (int control = std::ranges::max(record.lines, {}, &lab::ResultRow::control).control; control >= 0; --control) {
    std::vector<Vec2> points;
    for (const lab::ResultRow& line : record.lines) {
      if (line.control == control) points.push_back({across_of(record, line), line.accuracy()});
    }
    plot.line(fmt::format("control{}", control), std::move(points),
              control == 0 ? stage.theme.accent : stage.theme.disabled, control == 0 ? 2.5F : 1.5F);
  }
}

void draw_curves(Stage& stage, Rect area, const lab::ResultPtr& record, PlotAxis across) {
  const Theme& theme = stage.theme;
  const bool is_dose = record->plan.kind == lab::Kind::dose;
  const lab::ResultPtr& compared = stage.scene.lab.compared;
  const lab::ExperimentResult* other =
      compared && lab_actions::why_not_comparable(*record, *compared).empty() ? compared.get() : nullptr;
  const float baseline = record->mean_baseline();
  std::vector<float> heights;
  for (const lab::ResultRow& line : record->lines) heights.insert(heights.end(), {line.level.low, line.level.high});
  for (const Vec2 point : other != nullptr ? curve_of(*other, 0) : std::vector<Vec2>()) heights.push_back(point.y);
  PlotKey key = {{is_dose ? "the group" : "greedy", theme.accent}, {"random heads", theme.disabled}};
  if (other != nullptr) key.emplace_back("other run", theme.negative);
  const bool has_accuracy =
      std::ranges::none_of(record->lines, [](const lab::ResultRow& line) { return std::isnan(line.correct); });
  if (has_accuracy && record->plan.metric != lab::Metric::accuracy && area.h > 380)
    draw_accuracy(stage, area.take_bottom(0.28F * area.h, 4), *record, across);
  const Rect whole = area;
  stage.canvas.text("curve/conditions", area.take_top(18).left_middle(), run_conditions(*record),
                    shortenable(stage.note(Align::left, area.w)));
  const Plot plot(stage.canvas, "curve", area, std::move(across),
                  axis_over(metric_title(record->plan) + (is_dose ? "" : ", on held-out prompts"), heights), key);
  stage.canvas.drawing.figures.back().rect = whole;  // an exported curve keeps its conditions

  for (int control = std::ranges::max(record->lines, {}, &lab::ResultRow::control).control; control > 0; --control)
    plot.line(fmt::format("control{}", control), curve_of(*record, control), theme.disabled, 1.5F);
  if (other != nullptr) plot.line("other", curve_of(*other, 0), theme.negative, 2);
  plot.line("own", curve_of(*record, 0), theme.accent, 2.5F);
  for (std::size_t at = 0; at < record->lines.size(); ++at) {
    const lab::ResultRow& line = record->lines[at];
    if (line.control != 0) continue;
    const std::string id = fmt::format("curve/point{}", at);
    const float x = across_of(*record, line);
    plot.line(fmt::format("interval{}", at), {{x, line.level.low}, {x, line.level.high}}, theme.accent, 1.5F);
    const Vec2 point = plot.at(x, baseline + line.effect.mean);
    stage.canvas.dot(id, point, 4, theme.accent, theme.panel);
    const auto try_it = [record, at](AppState& state) {
      state.scene.inputs.interventions = record->plan.interventions;
      for (const HeadId& head : record->lines[at].heads) actions::set_gain(state, head, record->lines[at].gain);
    };
    add_click(stage.canvas, id, Rect::around(point, 14, 14),
              lab_actions::is_about(*record, *stage.run().model) ? try_it : Action(), describe_point(*record, line));
  }
}

/// The last sweep's map if it is about this model, and otherwise the gains.
HeadMap chooser_map(const Stage& stage) {
  const lab::ResultPtr sweep = stage.scene.lab.shown_run(lab::Kind::sweep);
  HeadMap map{"", stage.config().grid()};
  if (sweep && lab_actions::is_about(*sweep, *stage.run().model)) map = map_of(stage, sweep);
  map.title = map.tooltip ? "The last sweep" : "The heads";
  map.conditions.clear();
  map.marked = stage.scene.lab.group;
  if (!map.tooltip) map.tooltip = [](const HeadId& head) { return "Head " + head.name(); };
  map.on_click = [](const HeadId& head) -> Action {
    return [head](AppState& state) { lab_actions::toggle_in_group(state, head); };
  };
  return map;
}

}  // namespace

void draw_dose(Stage& stage) {
  const Rect side = stage.area.take_left(std::min(stage.area.w * 0.36F, 380.0F), 20);
  draw_map(stage, side.at_most(side.w, 100 + side.w * stage.config().layers / std::max(4, stage.config().heads)),
           chooser_map(stage));
  const lab::ResultPtr record = stage.scene.lab.shown_run(lab::Kind::dose);
  if (draw_run_heading(stage, record))
    draw_curves(stage, stage.area, record, {"gain", 0, kMaxGain, false, {0, 0.5F, 1, 1.5F, 2}});
}

void draw_pruning(Stage& stage) {
  const lab::ResultPtr record = stage.scene.lab.shown_run(lab::Kind::prune);
  if (!draw_run_heading(stage, record)) return;
  const auto heads = static_cast<float>(record->subject.heads_left({}));
  PlotAxis across{"heads left", 0, heads};
  for (int quarter = 0; quarter <= 4; ++quarter) {
    if (const float tick = std::round(heads * quarter / 4); std::ranges::count(across.ticks, tick) == 0)
      across.ticks.push_back(tick);
  }
  draw_curves(stage, stage.area, record, std::move(across));
}

}  // namespace llmx
