// What one head's weights do, whatever the text.

#include "app/views/lab/lab.hpp"
#include "app/views/parts/plot.hpp"

namespace llmx {
namespace {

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

void draw_weights_detail(Canvas& canvas, const Context& context, Rect area) {
  Stage stage{context, canvas, canvas.theme, area, context.scene.moment};
  const HeadId head = context.head();
  canvas.label("detail/title", area.take_top(24, 4), context.say("labels.head_named", {{"name", head.name()}}),
               bold(kLargeText, canvas.theme.head_ink(head.index)));
  const lab::WeightsReport* report = context.results[kWeights] ? context.results[kWeights]->report.get() : nullptr;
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
