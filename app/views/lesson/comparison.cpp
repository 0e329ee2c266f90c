#include <numeric>

#include "app/views/lesson/steps.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/figure.hpp"
#include "app/views/parts/plot.hpp"

namespace llmx {
namespace {

std::size_t snapshot_at(const sandbox::Trial& trial, float time) {
  return std::lround(time * (trial.snapshots.size() - 1.0F));
}

void draw_patterns(Stage& stage, const std::string& id, const sandbox::Comparison& comparison,
                   const sandbox::Standing& snapshot, Rect area) {
  const int heads = static_cast<int>(snapshot.patterns.size());
  const auto count = std::ssize(comparison.example);
  TensorView view{.title = stage.say("labels.attention"),
                  .rows = Axis{stage.say("matrices.axis.query"), false, comparison.example},
                  .cols = Axis{stage.say("matrices.axis.key"), false, comparison.example},
                  .scale = attention_scale(stage.theme, kAllHeads),
                  .open = Diagonals::causal()};
  draw_heading(stage, id, view, area.take_top(20, 4), fmt::format("{} × {}", count, count), false);
  constexpr float kKeyRoom = 40;
  const float gutter = area.take_left(60).w;
  const float side = std::min(area.column(0, heads, 10).w, area.h - 16 - kKeyRoom);
  for (int head = 0; head < heads; ++head) {
    const Rect cells{area.x + head * (side + 10), area.y + 16, side, side};
    view.id = fmt::format("{}/head{}", id, head);
    view.grid = Grid(stage.results[kComparison].value, snapshot.patterns[head]);
    view.scale = attention_scale(stage.theme, head);
    view.title = stage.say("labels.attention_head_of", {{"name", head}, {"heads", heads}});
    draw_cells(stage, view, cells, {.figure = id});
    stage.canvas.drawing.controls.back().tooltip = [cells, count, words = comparison.example, grid = view.grid,
                                                    &say = stage.words()](Vec2 point) {
      const Index query = cells.row_at(point, count);
      const Index key = cells.column_at(point, count);
      return say("labels.query_looks_at", {{"query", Markup(in_quotes(words[query]))},
                                           {"key", Markup(in_quotes(words[key]))},
                                           {"share", percent(grid.at(query, key))}});
    };
    stage.canvas.text(view.id + "/name", {cells.mid_x(), cells.y - 8}, std::to_string(head),
                      bold(kSmallText, stage.theme.head_ink(head), Align::centre));
    const std::vector<Index> attended = attended_keys(snapshot.patterns[head].row(count - 1));
    draw_token_labels(stage, view.id + "/keys", cells,
                      {true, kKeyRoom, attended.front(), 0, count, &comparison.example, false, attended});
    if (head == 0)
      draw_token_labels(stage, id + "/words", cells, {false, gutter, count - 1, 0, count, &comparison.example});
  }
}

/// A bar for the chosen seed, and a dot for every seed.
void draw_scores(Stage& stage, const std::string& id, const sandbox::Comparison& comparison, const sandbox::Side& side,
                 const Compare& compare, Rect area) {
  for (std::size_t measure = 0; measure < comparison.measures.size(); ++measure) {
    const std::string row_id = fmt::format("{}/measure{}", id, measure);
    const auto score = [&](const sandbox::Trial& trial) {
      return trial.snapshots[snapshot_at(trial, compare.time)].scores[measure];
    };
    Rect row = area.take_top(21);
    stage.canvas.label(row_id + "/name", row.take_left(72),
                       stage.say_or("compare.measure." + comparison.measures[measure], comparison.measures[measure]),
                       {kNoteText});
    stage.canvas.label(row_id + "/value", row.take_right(38, 8), percent(score(side.trials[compare.seed])),
                       bold(kNoteText, Align::right));
    const Rect bar = row.at_most(row.w, 11);
    draw_bar(stage.canvas, row_id, bar, score(side.trials[compare.seed]), {},
             stage.theme.wash(stage.theme.accent, 0.5F));
    stage.canvas.box(row_id + "/chance",
                     Rect::around({bar.x + bar.w * comparison.chances[measure], bar.mid_y()}, 2, 17),
                     {stage.theme.ink});
    for (std::size_t seed = 0; seed < side.trials.size(); ++seed) {
      stage.canvas.dot(fmt::format("{}/seed{}", row_id, seed), {bar.x + bar.w * score(side.trials[seed]), bar.mid_y()},
                       3.5F, stage.theme.accent, stage.theme.panel);
    }
  }
}

void draw_side(Stage& stage, const sandbox::Comparison& comparison, std::size_t index, const Compare& compare,
               const Rect& card) {
  const sandbox::Side& side = comparison.sides.at(index);
  const sandbox::Recipe& recipe = side.recipe;
  const std::string id = fmt::format("side{}", index);
  stage.canvas.box(id, card, {{}, stage.theme.border, kCorner});
  Rect area = card.inset(12, 8);
  const Rect heading = area.take_top(24, 2);
  std::string name =
      recipe.heads == 1 ? stage.say("labels.one_head") : stage.say("labels.heads", {{"heads", recipe.heads}});
  if (comparison.kind == sandbox::ComparisonKind::projection)
    name = stage.say(recipe.output_projection ? "labels.with_w_o" : "labels.without_w_o");
  stage.canvas.figure({id, name, card});
  stage.canvas.label(id + "/name", heading, name, bold(kLargeText));
  stage.canvas.label(id + "/sizes", heading, fmt::format("{} × {} = {}", recipe.heads, recipe.d_k, recipe.d_model),
                     stage.note(Align::right));
  if (std::ssize(side.trials) <= compare.seed) {
    stage.canvas.label(id + "/waiting", area, stage.say("compare.training"),
                       {kBodyText, stage.theme.muted, Align::centre});
    return;
  }
  const sandbox::Trial& chosen = side.trials[compare.seed];
  draw_patterns(stage, id + "/patterns", comparison, chosen.snapshots[snapshot_at(chosen, compare.time)],
                area.take_top(area.h * 0.44F, 4));
  draw_scores(stage, id, comparison, side, compare, area.take_bottom(21.0F * comparison.measures.size(), 8));

  const float top = comparison.kind == sandbox::ComparisonKind::largest ? 2 : 4;
  const auto steps = static_cast<float>(recipe.steps);
  const Plot plot(stage, id + "/loss", area, {stage.say("labels.step"), 0, steps},
                  {stage.say("labels.loss"), 0, top, false, {0, top / 2, top}});
  for (std::size_t seed = 0; seed < side.trials.size(); ++seed)
    plot.line(std::to_string(seed), loss_curve(side.trials[seed].losses), stage.theme.frame, 1.2F);
  plot.line("chosen", loss_curve(chosen.losses), stage.theme.accent);
  plot.line("now", {{compare.time * steps, 0}, {compare.time * steps, top}}, stage.theme.ink, 1);
}

std::string quiz(const Stage& stage, const sandbox::Comparison& comparison) {
  const auto done = comparison.sides[0].trials.size() + comparison.sides[1].trials.size();
  if (!comparison.finished())
    return stage.say("compare.progress", {{"done", done}, {"count", 2 * sandbox::kComparisonSeeds}});
  Values values;
  std::array<float, 2> means{};
  for (std::size_t side = 0; side < 2; ++side) {
    const std::vector<float> scores = comparison.final_scores(side);
    const std::string low = percent(std::ranges::min(scores));
    const std::string high = percent(std::ranges::max(scores));
    values[side == 0 ? "left" : "right"] =
        low == high ? low : stage.say("labels.range", {{"low", Markup(low)}, {"high", Markup(high)}});
    means.at(side) = std::reduce(scores.begin(), scores.end()) / scores.size();
  }
  const char* outcome = std::abs(means[0] - means[1]) < 0.03F ? "level" : (means[0] > means[1] ? "left" : "right");
  return stage.say("compare.result", values) + " " + stage.say(std::string("compare.result.") + outcome);
}

}  // namespace

void draw_comparison(Stage& stage, const Compare& compare) {
  Rect row = stage.area.take_top(28, 10);
  for (std::size_t kind = 0; kind < sandbox::kComparisonNames.size(); ++kind) {
    const std::string name(sandbox::kComparisonNames.at(kind));
    const auto choose = Action(navigate, Compare{static_cast<sandbox::ComparisonKind>(kind)});
    take_button(stage.canvas, "contest/" + name, row, Align::left,
                {stage.say("compare." + name),
                 Icon::none,
                 choose,
                 {},
                 "",
                 chosen_if(static_cast<sandbox::ComparisonKind>(kind) == compare.kind)});
  }
  for (int seed = sandbox::kComparisonSeeds - 1; seed >= 0; --seed) {
    const auto choose = [seed](AppState& state) {
      if (state.scene.compare()) state.scene.compare()->seed = seed;
    };
    draw_button(stage.canvas, fmt::format("seed{}", seed), row.take_right(26, 3),
                {std::to_string(seed), Icon::none, choose, {}, "", chosen_if(seed == compare.seed)});
  }
  stage.canvas.text("seed/label", {row.right() - 4, row.mid_y()}, stage.say("labels.seed"), stage.note(Align::right));
  if (!stage.results[kComparison]) return draw_waiting(stage, stage.area);
  for (std::size_t side = 0; side < 2; ++side)
    draw_side(stage, *stage.results[kComparison], side, compare, stage.area.column(side, 2, 10));
  stage.caption = quiz(stage, *stage.results[kComparison]);
}

}  // namespace llmx
