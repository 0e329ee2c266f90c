// A sweep's map, alone or beside another's.
#include <fmt/format.h>
#include "app/views/lab/cell_map.hpp"
#include "app/views/lab/lab.hpp"
#include "app/views/parts/plot.hpp"
#include "app/views/shell/panels.hpp"
#include "core/lab/results/statistics.hpp"

namespace llmx {
namespace {

void draw_comparison_heading(Stage& stage, Rect heading, float likeness, const std::string& obstacle) {
  if (!stage.is_lean()) {
    take_button(stage.canvas, "lab/uncompare", heading, Align::right,
                close_button(stage, "experiments.stop_comparing", assign(&LabView::compared, nullptr)));
    const auto subtract = assign(&LabView::shows_difference, !stage.scene.lab.shows_difference);
    take_button(stage.canvas, "lab/difference", heading, Align::right,
                {.label = stage.say("experiments.subtract"),
                 .action = obstacle.empty() ? subtract : Action(),
                 .tooltip = obstacle.empty() ? stage.say("experiments.map_run_less") : stage.say(obstacle),
                 .look = chosen_if(stage.scene.lab.shows_difference && obstacle.empty()),
                 .size = kSmallText});
  }
  stage.canvas.label("lab/compared", heading,
                     std::isnan(likeness) ? stage.say("experiments.no_correlation")
                                          : stage.say("experiments.correlation", {{"value", number(likeness)}}),
                     bold(kNoteText));
}

/// Each site's effect in one run against the other's.
void draw_scatter(Stage& stage, Rect area, const lab::ExperimentResult& shown, const lab::ExperimentResult& other) {
  constexpr std::size_t kMostPoints = 1000;
  const std::vector<const lab::ResultRow*> twins = twins_in(other, shown);
  std::vector<std::size_t> rows;
  std::array<std::vector<float>, 2> effects;
  for (std::size_t at = 0; at < twins.size(); ++at) {
    if (twins[at] == nullptr || std::isnan(shown.rows[at].effect.mean)) continue;
    rows.push_back(at);
    effects[0].push_back(twins[at]->effect.mean);
    effects[1].push_back(shown.rows[at].effect.mean);
  }
  draw_comparison_heading(stage, area.take_top(22, 2), rows.size() < 2 ? NAN : lab::correlation(effects[0], effects[1]),
                          lab_actions::why_not_subtractable(shown, other));
  std::string about = stage.say("experiments.the_other", {{"run", Markup(run_title(stage, other))},
                                                          {"metric", Markup(metric_title(stage, other.spec))},
                                                          {"conditions", Markup(run_conditions(stage, other))}});
  if (!shown.identity.has_weights_of(other.identity)) about += "\n" + stage.say("experiments.other_weights_so");
  stage.canvas.take_paragraph("lab/compared/token", area, 6, about, stage.note());
  const Plot plot(stage, "comparison", area.take_top(std::min(area.h, area.w * 1.2F)),
                  axis_over(stage.say("experiments.the_other_run"), effects[0]),
                  axis_over(stage.say("experiments.this_run"), effects[1]));

  // Those that are left out lie in the crowd around zero.
  if (rows.size() > kMostPoints) {
    std::ranges::nth_element(rows, rows.begin() + kMostPoints, std::greater(), [&](std::size_t at) {
      return std::hypot(twins[at]->effect.mean, shown.rows[at].effect.mean);
    });
    rows.resize(kMostPoints);
  }
  const lab::ResultRow* chosen = stage.marks_choice ? chosen_row(stage, shown) : nullptr;
  for (const std::size_t at : rows) {
    const lab::ResultRow& row = shown.rows[at];
    const Vec2 point = plot.at(twins[at]->effect.mean, row.effect.mean);
    const std::string id =
        fmt::format("comparison/{}{}", row.site().name(), row.position ? fmt::format("@{}", *row.position) : "");
    stage.canvas.dot(id, point, &row == chosen ? 5 : 3.5F, stage.theme.accent.faded(0.6F),
                     &row == chosen ? stage.theme.ink : Color(), 2);
    set_tooltip(stage.canvas.control(id, Rect::around(point, 9, 9)),
                stage.say("experiments.two_effects", {{"row", Markup(row_title(stage, shown, row))},
                                                      {"effect", number(row.effect.mean, 3)},
                                                      {"other", number(twins[at]->effect.mean, 3)}}));
  }
}

/// While some effects are only estimated, says how far to trust them.
void explain_estimates(Stage& stage, const lab::ExperimentResult& result) {
  const auto estimated = std::ranges::count(result.rows, true, &lab::ResultRow::is_estimated);
  if (estimated == 0 || std::isnan(result.baseline.back())) return;
  const auto check = lab::check_estimate(result);
  const std::string text =
      stage.say("experiments.effects_estimated_gradient",
                {{"estimated", grouped(estimated)},
                 {"rows", grouped(std::ssize(result.rows))},
                 {"check", Markup(check ? stage.say("experiments.those_measured_off",
                                                    {{"largest_error", Markup(short_number(check->largest_error))}})
                                        : stage.say("experiments.none_been_checked"))}});
  stage.canvas.take_paragraph("lab/estimates", stage.area, 6, text, stage.note());
}

/// Of models that differ in shape, and so have no site in common.
void draw_two_sweeps(Stage& stage, const lab::ResultPtr& result, const lab::ResultPtr& other) {
  Rect heading = stage.area.take_top(22, 4);
  if (!stage.is_lean())
    take_button(stage.canvas, "lab/uncompare", heading, Align::right,
                close_button(stage, "experiments.stop_comparing", assign(&LabView::compared, nullptr)));
  stage.canvas.label("lab/compared", heading,
                     stage.say("experiments.beside_run", {{"run", Markup(run_title(stage, *other))}}),
                     within(heading.w, bold(kNoteText)));
  std::array maps = {map_of(stage, result), map_of(stage, other)};
  maps[0].conditions = model_name(stage, result->identity.source);
  maps[1].conditions = model_name(stage, other->identity.source);
  draw_two_maps(stage, stage.area, maps[0], maps[1]);
}

}  // namespace

void draw_sweep(Stage& stage) {
  const lab::ResultPtr result = stage.scene.lab.shown_run("sweep");
  if (!draw_run_heading(stage, result)) return;
  explain_estimates(stage, *result);
  const lab::ResultPtr& compared = stage.scene.lab.compared;
  const lab::ExperimentResult* other =
      compared && lab_actions::why_not_comparable(*result, *compared).empty() ? compared.get() : nullptr;
  if (other != nullptr && other->identity.grid != result->identity.grid)
    return draw_two_sweeps(stage, result, compared);
  const auto draw_list = [&](Rect side) {
    if (other != nullptr) return draw_scatter(stage, side.at_most(520, INFINITY), *result, *other);
    draw_largest_rows(stage, side, result);
  };
  const bool subtracts = other != nullptr && stage.scene.lab.shows_difference &&
                         lab_actions::why_not_subtractable(*result, *other).empty();
  draw_map_and_list(stage, map_of(stage, result, subtracts ? other : nullptr), draw_list);
}

}  // namespace llmx
