// The pages that plot the metric as heads are turned down.
#include <fmt/format.h>
#include "app/story/lab/lab.hpp"
#include "app/story/parts/plot.hpp"

namespace llmx {
namespace {

float across_of(const lab::Record& record, const lab::Line& line) {
  return record.plan.kind == lab::Kind::dose ? line.gain : static_cast<float>(record.subject.heads_left(line.heads));
}

std::vector<Vec2> curve_of(const lab::Record& record, int control) {
  std::vector<Vec2> points;
  const float baseline = record.mean_baseline();
  for (const lab::Line& line : record.lines) {
    if (line.control == control) points.push_back({across_of(record, line), baseline + line.effect.mean});
  }
  return points;
}

std::string describe_point(const lab::Record& record, const lab::Line& line) {
  const std::string change = "Change " + interval_text(line.effect);
  if (record.plan.kind == lab::Kind::dose) return fmt::format("Gain {}\n{}", line.gain, change);
  return fmt::format("{} left. A click mutes the others.\n{}", counted(record.subject.heads_left(line.heads), "head"),
                     change);
}

void draw_curves(Stage& stage, const Rect& area, const lab::RecordPtr& record, PlotAxis across) {
  const Theme& theme = stage.theme;
  const bool is_dose = record->plan.kind == lab::Kind::dose;
  const lab::Record* other = stage.scene.lab.compared && stage.scene.lab.compared->plan.kind == record->plan.kind
                                 ? stage.scene.lab.compared.get()
                                 : nullptr;
  const float baseline = record->mean_baseline();
  std::vector<float> heights;
  for (const lab::Line& line : record->lines)
    heights.insert(heights.end(), {baseline + line.effect.low, baseline + line.effect.high});
  for (const Vec2 point : other != nullptr ? curve_of(*other, 0) : std::vector<Vec2>()) heights.push_back(point.y);
  PlotKey key = {{is_dose ? "the group" : "greedy", theme.accent}, {"random heads", theme.disabled}};
  if (other != nullptr) key.emplace_back("other run", theme.negative);
  const Plot plot(stage.canvas, "curve", area, std::move(across),
                  axis_over(metric_title(record->plan) + (is_dose ? "" : ", on held-out prompts"), heights), key);

  for (int control = std::ranges::max(record->lines, {}, &lab::Line::control).control; control > 0; --control)
    plot.line(fmt::format("control{}", control), curve_of(*record, control), theme.disabled, 1.5F);
  if (other != nullptr) plot.line("other", curve_of(*other, 0), theme.negative, 2);
  plot.line("own", curve_of(*record, 0), theme.accent, 2.5F);
  for (std::size_t at = 0; at < record->lines.size(); ++at) {
    const lab::Line& line = record->lines[at];
    if (line.control != 0) continue;
    const std::string id = fmt::format("curve/point{}", at);
    const float x = across_of(*record, line);
    plot.line(fmt::format("interval{}", at), {{x, baseline + line.effect.low}, {x, baseline + line.effect.high}},
              theme.accent, 1.5F);
    const Vec2 point = plot.at(x, baseline + line.effect.mean);
    stage.canvas.dot(id, point, 4, theme.accent, theme.panel);
    const auto try_it = [record, at](Scene& scene) {
      scene.interventions = record->plan.interventions;
      for (const HeadId& head : record->lines[at].heads) actions::set_gain(scene, head, record->lines[at].gain);
    };
    add_click(stage.canvas, id, Rect::around(point, 14, 14),
              lab_actions::is_about(*record, *stage.run().model) ? try_it : Action(), describe_point(*record, line));
  }
}

/// The last sweep's map if it is about this model, and otherwise the gains.
HeadMap chooser_map(const Stage& stage) {
  const lab::RecordPtr sweep = stage.scene.lab.shown_run(lab::Kind::sweep);
  HeadMap map{"", stage.config().grid()};
  if (sweep && lab_actions::is_about(*sweep, *stage.run().model)) map = map_of(stage, sweep);
  map.title = map.tooltip ? "The last sweep" : "The heads";
  map.marked = stage.scene.lab.group;
  if (!map.tooltip) map.tooltip = [](const HeadId& head) { return "Head " + head.name(); };
  map.on_click = [](const HeadId& head) -> Action {
    return [head](Scene& scene) { lab_actions::toggle_in_group(scene, head); };
  };
  return map;
}

}  // namespace

void draw_dose(Stage& stage) {
  const Rect side = stage.area.take_left(std::min(stage.area.w * 0.36F, 380.0F), 20);
  draw_map(stage, side.at_most(side.w, 100 + side.w * stage.config().layers / std::max(4, stage.config().heads)),
           chooser_map(stage));
  const lab::RecordPtr record = stage.scene.lab.shown_run(lab::Kind::dose);
  if (draw_run_heading(stage, record))
    draw_curves(stage, stage.area, record, {"gain", 0, kMaxGain, false, {0, 0.5F, 1, 1.5F, 2}});
}

void draw_pruning(Stage& stage) {
  const lab::RecordPtr record = stage.scene.lab.shown_run(lab::Kind::prune);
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
