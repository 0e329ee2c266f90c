// The pages that show a number for every head.
#include <fmt/format.h>
#include "app/views/lab/lab.hpp"
#include "app/widgets/plot.hpp"
#include "core/lab/statistics.hpp"

namespace llmx {
namespace {

struct Ranked {
  HeadId head;
  lab::Estimate estimate;
};

/// The heads furthest from zero, each with its interval.
void draw_largest(Stage& stage, Rect area, std::vector<Ranked> heads, const HeadMap& map) {
  Canvas& canvas = stage.canvas;
  const Theme& theme = stage.theme;

  std::erase_if(heads, [](const Ranked& each) { return std::isnan(each.estimate.mean); });
  std::ranges::stable_sort(heads, std::greater(), [](const Ranked& each) { return std::abs(each.estimate.mean); });
  const float pitch = std::clamp((area.h - 27) / std::max<float>(1, heads.size()), 24.0F, 110.0F);
  const float half_bar = std::min(pitch / 4, 20.0F);
  heads.resize(std::min(heads.size(), static_cast<std::size_t>(std::max(0.0F, area.h - 26) / pitch)));
  area.h = 26 + pitch * heads.size();
  canvas.figure({"largest", "The largest, with their intervals", area});
  canvas.text("lab/largest", area.take_top(20, 6).left_middle(),
              map.from_zero ? "The highest" : "The largest, with 95% intervals", {13, {}, Align::left, true});

  float low = 0;
  float high = 1e-6F;
  for (const Ranked& each : heads) {
    low = std::fmin(low, std::fmin(each.estimate.low, each.estimate.mean));
    high = std::fmax(high, std::fmax(each.estimate.high, each.estimate.mean));
  }
  const Rect track =
      Rect::between(area.x + (map.grid.encoder_layers > 0 ? 72.0F : 46.0F), area.y, area.right() - 52, area.bottom());
  const auto x_of = [&](float value) { return mix(track.x, track.right(), ramp(value, low, high)); };
  for (const auto& [head, estimate] : heads) {
    const std::string id = "lab/largest/" + head.name();
    const Rect row = area.take_top(pitch);
    if (std::ranges::count(map.marked, head) > 0) canvas.box(id, row.inset(-3, 1), {theme.accent_wash, {}, 5});
    if (map.on_click) add_click(canvas, id, row.inset(-3, 1), map.on_click(head), map.tooltip(head));
    const Color color = map.from_zero ? theme.accent : (estimate.mean < 0 ? theme.negative : theme.positive);
    canvas.text(id + "/name", row.left_middle(), head.name(), {13, {}, Align::left, true});
    canvas.text(id + "/value", row.right_middle(),
                std::abs(estimate.mean) < 100 ? number(estimate.mean) : number(estimate.mean, 0),
                {13, {}, Align::right});
    canvas.box(id + "/bar",
               Rect::between(x_of(std::min(0.0F, estimate.mean)), row.mid_y() - half_bar,
                             x_of(std::max(0.0F, estimate.mean)), row.mid_y() + half_bar),
               {theme.wash(color, 0.55F)});
    if (!std::isnan(estimate.low))
      canvas.box(id + "/interval",
                 Rect::between(x_of(estimate.low), row.mid_y() - 1,
                               std::max(x_of(estimate.high), x_of(estimate.low) + 1), row.mid_y() + 1),
                 {theme.ink});
  }
  canvas.box("lab/largest/zero", {x_of(0) - 0.5F, track.y, 1, track.h}, {theme.frame});
}

/// Each head's effect in one run against the other's.
void draw_scatter(Stage& stage, Rect area, const lab::ExperimentResult& shown, const lab::ExperimentResult& other) {
  std::vector<HeadId> heads;
  std::array<std::vector<float>, 2> effects;
  for (const lab::ResultRow& line : shown.lines) {
    const lab::ResultRow* twin = line_of(other, line.heads[0]);
    if (twin == nullptr || std::isnan(line.effect.mean)) continue;
    heads.push_back(line.heads[0]);
    effects[0].push_back(twin->effect.mean);
    effects[1].push_back(line.effect.mean);
  }
  Rect heading = area.take_top(22, 2);
  if (!stage.is_lean())
    take_button(stage.canvas, "lab/uncompare", heading, Align::right,
                {"",
                 Icon::close,
                 [](AppState& state) { state.scene.lab.compared = nullptr; },
                 {},
                 "Stop comparing",
                 Button::Look::plain});
  const float likeness = heads.size() < 2 ? NAN : lab::correlation(effects[0], effects[1]);
  stage.canvas.text("lab/compared", heading.left_middle(),
                    std::isnan(likeness) ? "Too few heads in common" : fmt::format("Correlation {}", number(likeness)),
                    {13, {}, Align::left, true});
  std::string about =
      fmt::format("The other: {}  ·  {}  ·  {}", run_title(other), metric_title(other.plan), run_conditions(other));
  if (!shown.subject.has_weights_of(other.subject))
    about += "\n*It has other weights*, so heads are paired by their numbers alone.";
  area.take_top(stage.canvas.paragraph("lab/compared/token", area, about, stage.note()), 6);
  const Plot plot(stage.canvas, "comparison", area.take_top(std::min(area.h, area.w * 1.2F)),
                  axis_over("the other run", effects[0]), axis_over("this run", effects[1]));
  for (std::size_t at = 0; at < heads.size(); ++at) {
    const Vec2 point = plot.at(effects[0][at], effects[1][at]);
    const bool chosen = stage.marks_choice && heads[at] == stage.head();
    const std::string id = "comparison/" + heads[at].name();
    stage.canvas.dot(id, point, chosen ? 5 : 3.5F, stage.theme.accent.faded(0.6F), chosen ? stage.theme.ink : Color(),
                     2);
    set_tooltip(stage.canvas.control(id, Rect::around(point, 9, 9)),
                fmt::format("Head {}: *{}*, against {}", heads[at].name(), number(effects[1][at], 3),
                            number(effects[0][at], 3)));
  }
}

/// A flat map goes above its list, and any other beside it.
Rect take_side(Rect& area, Index layers) {
  if (layers > 2) return area.take_right(std::max(210.0F, area.w * 0.3F), 18);
  const Rect upper = area.take_top(80 + std::clamp(0.14F * area.h, 70.0F, 90.0F) * layers, 12);
  return std::exchange(area, upper);
}

}  // namespace

void draw_sweep(Stage& stage) {
  const lab::ResultPtr record = stage.scene.lab.shown_run(lab::Kind::sweep);
  if (!draw_run_heading(stage, record)) return;
  const HeadMap map = map_of(stage, record);
  const Rect side = take_side(stage.area, map.values.rows());
  draw_map(stage, stage.area, map);
  if (const lab::ResultPtr& other = stage.scene.lab.compared;
      other && lab_actions::why_not_comparable(*record, *other).empty())
    return draw_scatter(stage, side.at_most(520, INFINITY), *record, *other);
  std::vector<Ranked> heads;
  std::ranges::transform(record->lines, std::back_inserter(heads),
                         [](const lab::ResultRow& line) { return Ranked{line.heads[0], line.effect}; });
  draw_largest(stage, side, std::move(heads), map);
}

void draw_head_measures(Stage& stage) {
  const lab::ResultPtr record = stage.results.lab.profiles.value;
  if (!stage.results.lab.profiles.error.empty()) {
    stage.canvas.paragraph("lab/empty", stage.area.at_most(420, 200),
                           literal(excerpt(stage.results.lab.profiles.error, 400)), {14, stage.theme.error});
    return;
  }
  if (!draw_run_heading(stage, record)) return;
  const auto measure = static_cast<std::size_t>(stage.scene.lab.measure);
  HeadMap map = map_of(stage, record);
  map.title = kMeasureTitles.at(measure);
  map.from_zero = stage.scene.lab.measure != HeadMeasure::push;
  std::vector<Ranked> heads;
  for (const lab::ResultRow& line : record->lines) {
    const lab::Behaviour& scores = line.behaviour;
    heads.push_back({line.heads[0], std::array<lab::Estimate, 6>{line.effect,
                                                                 {scores.previous},
                                                                 {scores.duplicate},
                                                                 {scores.induction},
                                                                 {line.on_prompts.duplicate},
                                                                 {line.on_prompts.induction}}
                                        .at(measure)});
    map[line.heads[0]] = heads.back().estimate.mean;
  }
  if (map.from_zero) {
    map.muted.clear();  // a muted head still looks somewhere
    if (stage.scene.lab.measure <= HeadMeasure::induction) map.conditions = "on random tokens, with no head changed";
    map.tooltip = [values = HeadMap{"", map.grid, map.values}](const HeadId& head) {
      return fmt::format("Head {}: *{}*", head.name(), number(values[head], 3));
    };
    stage.caption =
        stage.say(stage.scene.lab.measure > HeadMeasure::induction ? "lab.heads.own_scores" : "lab.heads.scores");
  }
  const Rect side = take_side(stage.area, map.values.rows());
  draw_map(stage, stage.area, map);
  draw_largest(stage, side, std::move(heads), map);
}

}  // namespace llmx
