// What each head's weights do, whatever the text.
#include "app/views/lab/cell_map.hpp"
#include "app/views/lab/lab.hpp"
#include "app/views/parts/plot.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

const lab::WeightsReport* weights_report(const Context& context) {
  const auto weights = context.results[kWeights];
  return weights && weights->report ? &weights->report.value() : nullptr;
}

float measure_of(const lab::HeadWeights& own, WeightMeasure measure) {
  switch (measure) {
    case WeightMeasure::copy: return own.copy_score;
    case WeightMeasure::negative_copy: return own.negative_copy_score;
    case WeightMeasure::ov_rank: return static_cast<float>(own.ov.main_rank);
    case WeightMeasure::qk_rank: return static_cast<float>(own.qk.main_rank);
    default: break;
  }
  const auto& strongest =
      own.composition.at(static_cast<std::size_t>(measure) - static_cast<std::size_t>(WeightMeasure::q_composition));
  return strongest ? strongest->score : NAN;
}

void draw_weights_progress(Stage& stage) {
  const auto weights = stage.results[kWeights];
  Rect place = stage.area.at_most(420, 110);
  const std::string text =
      weights.error.empty() ? stage.say("lab.weights.empty") : literal(excerpt(weights.error, 300));
  stage.canvas.take_paragraph("lab/empty", place, 10, text,
                              {15, weights.error.empty() ? stage.theme.muted : stage.theme.error, Align::centre});
  if (weights)
    draw_bar(stage.canvas, "lab/progress", place.take_top(10).at_most(220, 10), weights->share, {}, stage.theme.accent);
}

void draw_spectra(Stage& stage, const Rect& area, const lab::HeadWeights& own) {
  const auto count = static_cast<float>(own.ov.singular_values.size());
  const Plot plot(
      stage, "spectrum", area,
      {stage.say("experiments.from_largest_down"), 1, std::max(2.0F, count), false, {1, std::max(2.0F, count)}},
      axis_over(stage.say("experiments.singular_value"), {0, own.ov.singular_values[0], own.qk.singular_values[0]}),
      {{"OV", stage.theme.accent}, {"QK", stage.theme.disabled}});
  for (const lab::Spectrum* spectrum : {&own.qk, &own.ov}) {
    std::vector<Vec2> points;
    points.reserve(spectrum->singular_values.size());
    for (const float value : spectrum->singular_values)
      points.push_back({static_cast<float>(points.size() + 1), value});
    plot.line(spectrum == &own.ov ? "ov" : "qk", std::move(points),
              spectrum == &own.ov ? stage.theme.accent : stage.theme.disabled);
  }
}

}  // namespace

void draw_weights(Stage& stage) {
  const lab::WeightsReport* report = weights_report(stage);
  if (report == nullptr) return draw_weights_progress(stage);
  if (stage.lone_figure.empty()) {
    Rect row = stage.area.take_top(28, 8);
    const auto menu = [weights = stage.results[kWeights].value, &say = stage.words()] {
      return Menu{
          {{say("experiments.a_figure"), "Ctrl+E", lab_actions::export_figure("map")},
           {say("experiments.numbers_csv"), say("experiments.row_for_head"), lab_actions::save_weights(weights, "csv")},
           {say("experiments.same_json"), "", lab_actions::save_weights(weights, "json")}}};
    };
    if (!stage.is_lean())
      take_button(stage.canvas, "lab/export", row, Align::right,
                  button_for(stage, "experiments.export", {}, Icon::down).opening(menu));
    stage.canvas.label(
        "lab/run-title", row,
        stage.say("experiments.the_weights_of", {{"model", Markup(model_name(stage, report->identity.source))}}),
        within(row.w, bold(kBodyText)));
  }
  const WeightMeasure measure = stage.scene.lab.weight_measure;
  CellMap map = map_of_heads(
      stage, stage.words().choice("experiments.form.show", measure, kWeightMeasureNames),
      [&](const HeadId& head) { return measure_of(report->heads.at(report->identity.grid.place_of(head)), measure); });
  if (measure <= WeightMeasure::negative_copy) {
    map.scale_from_zero = 1;
    const std::string key = measure == WeightMeasure::copy ? "lab.weights.copy" : "lab.weights.negative_copy";
    stage.caption = report->words.empty()
                        ? stage.say("lab.weights.no_copy")
                        : stage.say(key, {{"count", report->words.size()}, {"word", trimmed(report->words.front())}});
  } else if (measure <= WeightMeasure::qk_rank) {
    map.scale_from_zero = std::max(3, stage.config().d_k);
    stage.caption = stage.say("lab.weights.rank");
  } else {
    map.scale_from_zero = std::min(1.0F, std::ceil(40 * report->chance_composition) / 10);
    stage.caption = stage.say("lab.weights.composition", {{"chance", number(report->chance_composition, 3)}});
  }
  draw_map_and_list(stage, map, [&](Rect side) { draw_highest_cells(stage, side, map); });
}

void draw_weights_detail(Canvas& canvas, const Context& context, Rect area) {
  Stage stage{context, canvas, canvas.theme, area, context.scene.moment};
  const HeadId head = context.head();
  canvas.label("detail/title", area.take_top(24, 4), context.say("labels.head_named", {{"name", head.name()}}),
               bold(kLargeText, canvas.theme.head_ink(head.index)));
  const lab::WeightsReport* report = weights_report(context);
  if (report == nullptr) return;
  const lab::HeadWeights& own = report->heads.at(report->identity.grid.place_of(head));
  std::string text = context.say(
      "lab.weights.ranks",
      {{"rank", own.ov.rank}, {"main", own.ov.main_rank}, {"qk_rank", own.qk.rank}, {"qk_main", own.qk.main_rank}});
  if (!std::isnan(own.copy_score))
    text += "\n" + context.say("lab.weights.copies",
                               {{"share", percent(own.copy_score)}, {"negative", percent(own.negative_copy_score)}});
  canvas.take_paragraph("detail/ranks", area, 10, text, {kNoteText});

  for (std::size_t input = 0; const char* name : {"q", "k", "v"}) {
    const std::optional<lab::Composition>& strongest = own.composition.at(input++);
    if (!strongest) continue;
    Rect row = area.take_top(24, 3);
    take_button(canvas, fmt::format("detail/reads/{}", name), row, Align::right,
                {.label = fmt::format("{} ({})", strongest->head.name(), number(strongest->score)),
                 .action = Action(actions::select, strongest->head),
                 .size = kSmallText});
    canvas.label(fmt::format("detail/reads/{}/name", name), row, context.say(fmt::format("lab.weights.reads.{}", name)),
                 {kNoteText});
  }
  area.take_top(10);
  draw_spectra(stage, area.take_top(std::min(area.h, area.w)), own);
}

}  // namespace llmx
