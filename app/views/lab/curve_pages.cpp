// The pages that plot the metric as heads are turned down.
#include <fmt/format.h>
#include "app/views/lab/lab.hpp"
#include "app/views/parts/plot.hpp"
#include "core/lab/sites.hpp"

namespace llmx {
namespace {

float across_of(const lab::ExperimentResult& result, const lab::ResultRow& row) {
  return result.spec.as<lab::Curve>()->place_of(result, row);
}

std::vector<Vec2> curve_of(const lab::ExperimentResult& result, int control) {
  std::vector<Vec2> points;
  const float baseline = result.mean_baseline();
  for (const lab::ResultRow& row : result.rows) {
    if (row.control == control) points.push_back({across_of(result, row), baseline + row.effect.mean});
  }
  return points;
}

std::string describe_point(const Words& say, const lab::ExperimentResult& result, const lab::ResultRow& row) {
  std::string change = say("experiments.point", {{"metric", Markup(metric_title(say, result.spec))},
                                                 {"level", Markup(interval_text(say, row.level))},
                                                 {"change", Markup(interval_text(say, row.effect))}});
  if (!std::isnan(row.accuracy()))
    change += "\n" + say("experiments.point_correct", {{"accuracy", percent(row.accuracy())}});
  if (result.spec.as<lab::Dose>() != nullptr)
    return say("experiments.point_gain", {{"gain", row.gain}, {"change", Markup(change)}});
  return say("experiments.left_click_mutes",
             {{"heads", say.count(std::lround(across_of(result, row)), "head")}, {"change", Markup(change)}});
}

/// Under a curve, whose own metric may hide that the answers have become guesses.
void draw_accuracy(Stage& stage, const Rect& area, const lab::ExperimentResult& result, PlotAxis across) {
  across.name.clear();
  const Plot plot(stage, "accuracy", area, std::move(across),
                  {stage.say("experiments.accuracy"), 0, 1, false, {0, 0.5F, 1}});
  for (int control = std::ranges::max(result.rows, {}, &lab::ResultRow::control).control; control >= 0; --control) {
    std::vector<Vec2> points;
    for (const lab::ResultRow& row : result.rows) {
      if (row.control == control) points.push_back({across_of(result, row), row.accuracy()});
    }
    plot.line(fmt::format("control{}", control), std::move(points),
              control == 0 ? stage.theme.accent : stage.theme.disabled, control == 0 ? 2.5F : 1.5F);
  }
}

PlotAxis axis_across(const Words& say, const lab::ExperimentResult& result) {
  if (result.spec.as<lab::Dose>() != nullptr)
    return {say("labels.gain_word"), 0, kMaxGain, false, {0, 0.5F, 1, 1.5F, 2}};
  const auto heads = across_of(result, {});
  PlotAxis across{say("experiments.heads_left"), 0, heads};
  for (int quarter = 0; quarter <= 4; ++quarter) {
    if (const float tick = std::round(heads * quarter / 4); !contains(across.ticks, tick)) across.ticks.push_back(tick);
  }
  return across;
}

/// Gains act on any text. Another ablation has values for one prompt, and goes to the lesson with that.
Action try_point(const lab::ResultPtr& result, const lab::ResultRow& row) {
  if (result->spec.ablation != lab::Ablation::zero) return lab_actions::watch(result, row);
  return [result, &row](AppState& state) {
    state.scene.inputs.interventions = result->spec.interventions;
    for (const HeadId& head : lab::heads_of(row.sites)) actions::set_gain(state, head, row.gain);
    for (const Site& site : result->spec.ablated) state.scene.inputs.interventions.set_site_gain(site, 0);
  };
}

}  // namespace

void draw_curves(Stage& stage, Rect area, const lab::ResultPtr& result) {
  PlotAxis across = axis_across(stage, *result);
  if (!stage.figure_style.title.empty())
    stage.canvas.take_paragraph("curve/title", area, 2, literal(stage.figure_style.title), bold(kNoteText));
  const Theme& theme = stage.theme;
  const bool is_dose = result->spec.as<lab::Dose>() != nullptr;
  const lab::ResultPtr& compared = stage.scene.lab.compared;
  const lab::ExperimentResult* other =
      compared && lab_actions::why_not_comparable(*result, *compared).empty() ? compared.get() : nullptr;
  const float baseline = result->mean_baseline();
  std::vector<float> heights;
  for (const lab::ResultRow& row : result->rows)
    heights.insert(heights.end(),
                   {std::fmin(row.level.low, row.level.mean), std::fmax(row.level.high, row.level.mean)});
  for (const Vec2 point : other != nullptr ? curve_of(*other, 0) : std::vector<Vec2>()) heights.push_back(point.y);
  PlotKey key = {{stage.say(is_dose ? "experiments.the_group" : "experiments.least_useful_first"), theme.accent},
                 {stage.say("experiments.random_heads"), theme.disabled}};
  if (other != nullptr) key.emplace_back(stage.say("experiments.other_run"), theme.negative);
  const bool has_accuracy =
      std::ranges::none_of(result->rows, [](const lab::ResultRow& row) { return std::isnan(row.correct); });
  if (has_accuracy && result->spec.metric != lab::Metric::accuracy && area.h > 380 && stage.lone_figure.empty())
    draw_accuracy(stage, area.take_bottom(0.28F * area.h, 4), *result, across);
  const Rect whole = area;
  if (stage.figure_style.title.empty())
    stage.canvas.label("curve/conditions", area.take_top(18), run_conditions(stage, *result),
                       shortenable(stage.note(Align::left, area.w)));
  const Plot plot(
      stage, "curve", area, std::move(across),
      axis_over(metric_title(stage, result->spec) + (is_dose ? "" : stage.say("experiments.held_out_prompts")),
                heights),
      key);
  stage.canvas.drawing.figures.back().rect = whole;  // an exported curve keeps its conditions

  for (int control = std::ranges::max(result->rows, {}, &lab::ResultRow::control).control; control > 0; --control)
    plot.line(fmt::format("control{}", control), curve_of(*result, control), theme.disabled, 1.5F);
  if (other != nullptr) plot.line("other", curve_of(*other, 0), theme.negative, 2);
  plot.line("own", curve_of(*result, 0), theme.accent, 2.5F);
  for (std::size_t at = 0; at < result->rows.size(); ++at) {
    const lab::ResultRow& row = result->rows[at];
    if (row.control != 0) continue;
    const std::string id = fmt::format("curve/point{}", at);
    const float x = across_of(*result, row);
    if (!std::isnan(row.level.low))
      plot.line(fmt::format("interval{}", at), {{x, row.level.low}, {x, row.level.high}}, theme.accent, 1.5F);
    const Vec2 point = plot.at(x, baseline + row.effect.mean);
    stage.canvas.dot(id, point, 4, theme.accent, theme.panel);
    add_click(stage.canvas, id, Rect::around(point, 14, 14),
              lab_actions::is_about(*result, *stage.run().model) ? try_point(result, row) : Action(),
              describe_point(stage, *result, row));
  }
}

}  // namespace llmx
