// Heads that are damped, ablated or kept together.
#include "app/views/lab/lab.hpp"
#include "app/views/lab/run_map.hpp"

namespace llmx {
namespace {

/// The last sweep's map if it is of this model's heads, and otherwise an empty one.
CellMap chooser_map(const Stage& stage) {
  const lab::ResultPtr sweep = stage.scene.lab.shown_run(lab::Kind::sweep);
  const bool has_sweep = sweep && !sweep->lines.empty() && lab_actions::is_about(*sweep, *stage.run().model) &&
                         sweep->plan.site == lab::SiteKind::head && !sweep->plan.goes_by_position();
  CellMap map = has_sweep ? map_of(stage, sweep) : map_of_heads(stage, "", [](const HeadId&) { return NAN; });
  map.title = has_sweep ? "The last sweep" : "The heads";
  map.conditions.clear();
  const HeadGrid grid = stage.config().grid();
  for (const HeadId& head : grid.all()) {
    CellMap::Cell& cell = map.cells[grid.place_of(head)];
    cell.is_marked = std::ranges::count(stage.scene.lab.group, head) > 0;
    cell.action = [head](AppState& state) { lab_actions::toggle_in_group(state, head); };
  }
  return map;
}

std::array<std::string, 3> names_of_values(const lab::ExperimentSpec& plan, bool restores) {
  if (restores)
    return {"The corrupted prompt", plan.keeps_group ? "With the other heads restored" : "With the group restored",
            "The prompt itself"};
  if (plan.kind == lab::Kind::circuit) return {"The whole model", "The circuit alone", "No edge"};
  return {"The whole model", plan.keeps_group ? "The group alone" : "Without the group", "Without any head"};
}

}  // namespace

void draw_faithfulness(Stage& stage, Rect area, const lab::ResultPtr& record) {
  Canvas& canvas = stage.canvas;
  const Theme& theme = stage.theme;
  const bool is_measured = record->finished() && record->shard.count == 1;
  const bool restores = record->lines.back().control == lab::kCleanControl;
  const lab::Estimate& share = restores ? record->recovered : record->faithfulness;
  const std::string name = restores ? "Recovered" : (record->lines.size() == 2 ? "Faithfulness" : "Effect");
  canvas.figure({"faithfulness", name, area});
  std::string headline = name;
  std::string detail = record->shard.count > 1 ? "Merge the shards to measure it." : "Not measured yet";
  if (is_measured && record->lines.size() == 1) {
    const lab::Estimate& effect = record->lines[0].effect;
    headline += " " + number(effect.mean, 3);
    detail = fmt::format("95% interval: {} to {}", number(effect.low), number(effect.high));
  } else if (is_measured && std::isnan(share.mean)) {
    headline = restores ? "Nothing to recover" : "No faithfulness";
    detail = restores ? "Both prompts score alike." : "The whole model and none of it score alike.";
  } else if (is_measured) {
    headline += " " + percent(share.mean);
    detail = fmt::format("95% interval: {} to {}", percent(share.low), percent(share.high));
  }
  if (is_measured && std::isnan(record->lines[0].level.low)) detail = "One prompt or group gives no interval.";
  canvas.text("faithfulness/value", area.take_top(26).left_middle(), headline,
              {18, is_measured ? Color() : theme.muted, Align::left, true});
  canvas.text("faithfulness/interval", area.take_top(18, 4).left_middle(), detail, stage.note());
  if (!is_measured) return;

  std::vector<float> values = {record->mean_baseline()};
  std::vector<float> accuracies = {record->baseline_accuracy()};
  for (const lab::ResultRow& line : record->lines) {
    values.push_back(line.level.mean);
    accuracies.push_back(line.accuracy());
  }
  const float low = std::min(0.0F, std::ranges::min(values));
  const float high = std::max(1e-6F, std::ranges::max(values));
  const auto x_of = [&](float value) { return mix(area.x, area.right(), ramp(value, low, high)); };
  area.h = std::min(area.h, 210.0F);
  for (std::size_t at = 0; at < values.size(); ++at) {
    const std::string id = fmt::format("faithfulness/{}", at);
    Rect row = area.row(at, 3, 5);
    set_tooltip(
        canvas.control(id, row),
        fmt::format("{} {}{}", metric_title(record->plan),
                    at == 0 ? number(values[0], 3) : interval_text(record->lines[at - 1].level),
                    std::isnan(accuracies.at(at)) ? "" : fmt::format("\n{} correct", percent(accuracies.at(at)))));
    const Rect words = row.take_top(18, 1);
    canvas.text(id + "/name", words.left_middle(), names_of_values(record->plan, restores).at(at),
                {13, {}, Align::left, at == 1});
    canvas.text(id + "/value", words.right_middle(), number(values.at(at), 3), {13, {}, Align::right, at == 1});
    row.h = std::min(row.h, 26.0F);
    canvas.box(
        id + "/bar",
        Rect::between(x_of(std::min(0.0F, values.at(at))), row.y, x_of(std::max(0.0F, values.at(at))), row.bottom()),
        {at == 1 ? theme.accent : theme.disabled});
    canvas.box(id + "/zero", {x_of(0) - 0.5F, row.y - 1, 1, row.h + 2}, {theme.ink});
  }
}

void draw_group(Stage& stage) {
  if (stage.lone_figure.empty()) {
    const Rect side = stage.area.take_left(std::min(stage.area.w * 0.36F, 380.0F), 20);
    draw_map(stage, side.at_most(side.w, 100 + side.w * stage.config().depth() / std::max(4, stage.config().heads)),
             chooser_map(stage));
  }
  const bool is_dose = stage.scene.lab.group_test == GroupTest::dose;
  const lab::ResultPtr record = stage.scene.lab.shown_run(is_dose ? lab::Kind::dose : lab::Kind::score);
  if (!draw_run_heading(stage, record)) return;
  if (is_dose) return draw_curves(stage, stage.area, record);
  Rect area = stage.area.at_most(480, 330);
  Rect row = area.take_bottom(28, 14);
  draw_faithfulness(stage, area, record);
  if (!stage.is_lean())
    take_button(stage.canvas, "lab/watch", row, Align::left, watch_button(stage, record, record->lines.data()));
}

}  // namespace llmx
