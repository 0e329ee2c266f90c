// Heads that are damped, ablated or kept together.
#include "app/views/lab/cell_map.hpp"
#include "app/views/lab/lab.hpp"

namespace llmx {
namespace {

/// The last sweep's map if it is of this model's heads, and otherwise an empty one.
CellMap chooser_map(const Stage& stage) {
  const lab::ResultPtr sweep = stage.scene.lab.shown_run("sweep");
  const bool has_sweep = sweep && !sweep->rows.empty() && lab_actions::is_about(*sweep, *stage.run().model) &&
                         is_of_heads(*sweep) && !sweep->spec.goes_by_position();
  CellMap map = has_sweep
                    ? map_of(stage, sweep)
                    : map_of_scores(stage, HeadScores::of({"", stage.config().grid()}), HeadMeasure::effect, false);
  map.title = stage.say(has_sweep ? "experiments.the_last_sweep" : "experiments.the_heads");
  map.conditions.clear();
  const HeadGrid grid = stage.config().grid();
  for (const HeadId& head : grid.all()) {
    CellMap::Cell& cell = map.cells[grid.place_of(head)];
    cell.is_marked = contains(stage.scene.lab.group(), Site::of(head));
    cell.action = Action(lab_actions::toggle_in_group, head);
  }
  return map;
}

std::array<std::string, 3> names_of_values(const Words& say, const lab::ExperimentSpec& spec, bool restores) {
  const auto* score = spec.as<lab::GroupScore>();
  if (score == nullptr)
    return {say("experiments.the_whole_model"), say("experiments.the_circuit_alone"), say("experiments.no_edge")};
  if (!spec.knockout.empty()) return {say("experiments.the_whole_model"), say("experiments.with_knockout"), ""};
  if (restores)
    return {say("experiments.the_corrupted_prompt"),
            say(score->keeps_group ? "experiments.other_heads_restored" : "experiments.group_restored"),
            say("experiments.the_prompt_itself")};
  return {say("experiments.the_whole_model"),
          say(score->keeps_group ? "experiments.the_group_alone" : "experiments.without_the_group"),
          say("experiments.without_any_head")};
}

}  // namespace

void draw_faithfulness(Stage& stage, Rect area, const lab::ResultPtr& result) {
  Canvas& canvas = stage.canvas;
  const Theme& theme = stage.theme;
  const bool is_measured = result->finished() && result->shard.count == 1;
  const bool restores = lab::Share::restores(*result);
  const lab::Estimate share = lab::Share::of(*result);
  const std::string name =
      restores ? stage.say("experiments.recovered")
               : (stage.say(result->rows.size() == 2 ? "experiments.faithfulness" : "experiments.effect"));
  canvas.figure({"faithfulness", name, area});
  std::string headline = name;
  std::string detail =
      stage.say(result->shard.count > 1 ? "experiments.merge_shards_measure" : "experiments.not_measured_yet");
  if (is_measured && result->rows.size() == 1) {
    const lab::Estimate& effect = result->rows[0].effect;
    headline += " " + number(effect.mean, 3);
    detail = stage.say("experiments.interval", {{"low", number(effect.low)}, {"high", number(effect.high)}});
  } else if (is_measured && std::isnan(share.mean)) {
    headline = stage.say(restores ? "experiments.nothing_to_recover" : "experiments.no_faithfulness");
    detail = stage.say(restores ? "experiments.both_prompts_score" : "experiments.whole_model_none");
  } else if (is_measured) {
    headline += " " + percent(share.mean);
    detail = stage.say("experiments.interval", {{"low", percent(share.low)}, {"high", percent(share.high)}});
  }
  if (is_measured && std::isnan(result->rows[0].level.low)) detail = stage.say("experiments.one_prompt_group");
  canvas.label("faithfulness/value", area.take_top(26), headline, bold(kLeadText, is_measured ? Color() : theme.muted));
  canvas.label("faithfulness/interval", area.take_top(18, 4), detail, stage.note());
  if (!is_measured) return;

  std::vector<float> values = {result->mean_baseline()};
  std::vector<float> accuracies = {result->baseline_accuracy()};
  for (const lab::ResultRow& row : result->rows) {
    values.push_back(row.level.mean);
    accuracies.push_back(row.accuracy());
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
        fmt::format("{} {}{}", metric_title(stage, result->spec),
                    at == 0 ? number(values[0], 3) : interval_text(stage, result->rows[at - 1].level),
                    std::isnan(accuracies.at(at))
                        ? ""
                        : "\n" + stage.say("experiments.share_correct", {{"accuracy", percent(accuracies.at(at))}})));
    const Rect words = row.take_top(18, 1);
    canvas.label(id + "/name", words, names_of_values(stage, result->spec, restores).at(at),
                 {kNoteText, {}, Align::left, at == 1});
    canvas.label(id + "/value", words, number(values.at(at), 3), {kNoteText, {}, Align::right, at == 1});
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
  draw_result(stage);
}

void draw_result(Stage& stage) {
  const lab::ResultPtr result = stage.scene.lab.shown_run(stage.scene.lab.kind_on_page());
  if (!draw_run_heading(stage, result)) return;
  if (result->spec.as<lab::Curve>() != nullptr) return draw_curves(stage, stage.area, result);
  if (result->spec.as<lab::Share>() == nullptr)
    return draw_map_and_list(stage, map_of(stage, result), [&](Rect side) { draw_largest_rows(stage, side, result); });
  Rect area = stage.area.at_most(480, 330);
  Rect row = area.take_bottom(28, 14);
  draw_faithfulness(stage, area, result);
  if (!stage.is_lean())
    take_button(stage.canvas, "lab/watch", row, Align::left, watch_button(stage, result, result->rows.data()));
}

}  // namespace llmx
