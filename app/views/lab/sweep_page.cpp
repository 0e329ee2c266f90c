// The pages that show a number for every head, or for every other site.
#include <fmt/format.h>
#include "app/views/lab/lab.hpp"
#include "app/views/lab/run_map.hpp"
#include "app/widgets/plot.hpp"
#include "core/lab/results/statistics.hpp"

namespace llmx {
namespace {

void draw_comparison_heading(Stage& stage, Rect heading, float likeness, const std::string& obstacle) {
  if (!stage.is_lean()) {
    take_button(stage.canvas, "lab/uncompare", heading, Align::right,
                {.icon = Icon::close,
                 .action = [](AppState& state) { state.scene.lab.compared = nullptr; },
                 .tooltip = "Stop comparing",
                 .look = Button::Look::plain});
    const auto subtract = [](AppState& state) { state.scene.lab.shows_difference = !state.scene.lab.shows_difference; };
    take_button(stage.canvas, "lab/difference", heading, Align::right,
                {.label = "Subtract",
                 .action = obstacle.empty() ? subtract : Action(),
                 .tooltip = obstacle.empty() ? "Map this run less the other" : obstacle,
                 .look = chosen_if(stage.scene.lab.shows_difference && obstacle.empty()),
                 .size = kSmallText});
  }
  stage.canvas.text("lab/compared", heading.left_middle(),
                    std::isnan(likeness) ? "No correlation" : fmt::format("Correlation {}", number(likeness)),
                    {13, {}, Align::left, true});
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
  std::string about =
      fmt::format("The other: {}  ·  {}  ·  {}", run_title(other), metric_title(other.spec), run_conditions(other));
  if (!shown.identity.has_weights_of(other.identity))
    about += "\n*It has other weights*, so heads are paired by their numbers alone.";
  area.take_top(stage.canvas.paragraph("lab/compared/token", area, about, stage.note()), 6);
  const Plot plot(stage.canvas, "comparison", area.take_top(std::min(area.h, area.w * 1.2F)),
                  axis_over("the other run", effects[0]), axis_over("this run", effects[1]));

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
                fmt::format("{}: *{}*, against {}", row_title(shown, row), number(row.effect.mean, 3),
                            number(twins[at]->effect.mean, 3)));
  }
}

/// While some effects are only estimated, says how far to trust them.
void explain_estimates(Stage& stage, const lab::ExperimentResult& result) {
  const auto estimated = std::ranges::count(result.rows, true, &lab::ResultRow::is_estimated);
  if (estimated == 0 || std::isnan(result.baseline.back())) return;
  const auto check = lab::check_estimate(result);
  const std::string text = fmt::format(
      "*{} of {} effects are estimated* by gradient. {}", grouped(estimated), grouped(std::ssize(result.rows)),
      check ? fmt::format("On those measured, it was off by up to {}.", short_number(check->largest_error))
            : "None has been checked.");
  stage.area.take_top(stage.canvas.paragraph("lab/estimates", stage.area, text, stage.note()), 6);
}

float score_of(const lab::HeadProfile& profile, HeadMeasure measure) {
  switch (measure) {
    case HeadMeasure::previous: return profile.behaviour.previous;
    case HeadMeasure::duplicate: return profile.behaviour.duplicate;
    case HeadMeasure::induction: return profile.behaviour.induction;
    case HeadMeasure::duplicate_here: return profile.on_prompts.duplicate;
    default: return profile.on_prompts.induction;
  }
}

}  // namespace

void draw_sweep(Stage& stage) {
  const lab::ResultPtr result = stage.scene.lab.shown_run("sweep");
  if (!draw_run_heading(stage, result)) return;
  explain_estimates(stage, *result);
  const lab::ResultPtr& compared = stage.scene.lab.compared;
  const lab::ExperimentResult* other =
      compared && lab_actions::why_not_comparable(*result, *compared).empty() ? compared.get() : nullptr;
  const auto draw_list = [&](Rect side) {
    if (other != nullptr) return draw_scatter(stage, side.at_most(520, INFINITY), *result, *other);
    draw_largest(stage, side, kLargestHeading, largest_items(stage, result));
  };
  const bool subtracts = other != nullptr && stage.scene.lab.shows_difference &&
                         lab_actions::why_not_subtractable(*result, *other).empty();
  draw_map_and_list(stage, map_of(stage, result, subtracts ? other : nullptr), draw_list);
}

void draw_head_measures(Stage& stage) {
  const lab::ResultPtr result = stage.results[kProfiles].value;
  if (!stage.results[kProfiles].error.empty()) {
    stage.canvas.paragraph("lab/empty", stage.area.at_most(420, 200),
                           literal(excerpt(stage.results[kProfiles].error, 400)), {14, stage.theme.error});
    return;
  }
  if (!draw_run_heading(stage, result)) return;
  const HeadMeasure measure = stage.scene.lab.measure;
  const char* title = kMeasureTitles.at(static_cast<std::size_t>(measure));
  if (measure == HeadMeasure::push) {
    CellMap map = map_of(stage, result);
    map.title = title;
    return draw_map_and_list(
        stage, map, [&](Rect side) { draw_largest(stage, side, kLargestHeading, largest_items(stage, result)); });
  }
  CellMap map = map_of_heads(stage, title, [&](const HeadId& head) {
    return score_of(result->rows.at(result->identity.grid.place_of(head)).own.as<lab::HeadProfile>(), measure);
  });
  map.scale_from_zero = 1;
  const bool is_on_prompts = measure > HeadMeasure::induction;
  map.conditions = (is_on_prompts ? "" : "on random tokens  ·  ") + run_conditions(*result);
  stage.caption = stage.say(is_on_prompts ? "lab.heads.own_scores" : "lab.heads.scores");
  draw_map_and_list(stage, map, [&](Rect side) { draw_highest_cells(stage, side, map); });
}

}  // namespace llmx
