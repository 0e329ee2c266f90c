// The scores of a model that was open before, beside those of the one on screen. Only one is ever in memory.
#include "app/views/lab/cell_map.hpp"
#include "app/views/lab/heads_pages.hpp"

namespace llmx {
namespace {

std::string title_of_scores(const Words& say, const HeadScores& scores) {
  return scores.model == kSandboxSource ? say("window.sandbox") : literal(excerpt(scores.model, 60));
}

CellMap map_of_model(const Stage& stage, const HeadScores& scores, HeadMeasure measure, bool is_on_screen) {
  CellMap map = map_of_scores(stage, scores, measure, is_on_screen);
  map.title = title_of_scores(stage, scores);
  std::vector<std::string> parts = {measure_title(stage, measure)};
  if (source_of(measure) == MeasuredOn::text && !scores.text.empty()) parts.push_back(text_title(stage, scores.text));
  if (source_of(measure) == MeasuredOn::prompts && !scores.prompts.empty())
    parts.push_back(prompts_title(stage, {scores.prompts, {}}));
  map.conditions = joined(parts, "  ·  ");
  return map;
}

std::string describe_highest(const Stage& stage, const HeadScores& scores, HeadMeasure measure) {
  if (!scores.has(measure)) return "";
  const std::vector<HeadId> heads = sorted_heads(scores, measure, /*lowest_first=*/false);
  return stage.say("lab.models.highest", {{"model", Markup(title_of_scores(stage, scores))},
                                          {"heads", joined(mapped(first_few(heads, 3), &HeadId::name), ", ")}}) +
         " ";
}

}  // namespace

void draw_two_models(Stage& stage) {
  const Results& results = stage.results;
  const HeadFindings findings = head_findings(stage.scene, results);
  const auto scores = share(HeadScores::of(findings));
  const std::shared_ptr<const HeadScores>& pinned = stage.scene.lab.pinned;
  const HeadMeasure measure = shown_measure(stage);
  const bool is_on_screen = !shows_foreign_scan(stage.scene, stage.results);
  Rect area = stage.area;
  if (!stage.is_lean()) {
    Rect row = area.take_top(28, 8);
    const auto is_settled = [](const auto& measured) { return !measured.pending; };
    const bool is_ready =
        is_settled(results[kProfiles]) && is_settled(results[kWeights]) &&
        (findings.weights || !is_on_screen || !results[kWeights].error.empty()) && is_settled(results[kScan]) &&
        (!findings.scan || findings.scan->finished() || stage.scene.lab.pauses_scan || stage.scene.lab.scan);
    take_button(stage.canvas, "lab/pin", row, Align::left,
                button_for(stage, is_ready ? "lab.models.pin" : "common.measuring",
                           is_ready ? assign(&LabView::pinned, scores) : Action())
                    .styled(filled_if(is_ready && !pinned)));
    if (pinned)
      take_button(stage.canvas, "lab/unpin", row, Align::right,
                  close_button(stage, "experiments.stop_comparing", assign(&LabView::pinned, nullptr)));
  }
  if (!pinned) {
    draw_map(stage, area.column(0, 2, 24), map_of_model(stage, *scores, measure, is_on_screen));
    stage.area = area.column(1, 2, 24);
    return draw_advice(stage, stage.say("lab.models.empty"));
  }
  if (!pinned->losses.empty() && !scores->losses.empty() && area.h > 400)
    draw_losses(stage, area.take_bottom(0.3F * area.h, 4).at_most(760, INFINITY),
                {{title_of_scores(stage, *pinned), stage.theme.disabled, pinned->losses},
                 {title_of_scores(stage, *scores), stage.theme.accent, scores->losses}});
  draw_two_maps(stage, area, map_of_model(stage, *pinned, measure, false),
                map_of_model(stage, *scores, measure, is_on_screen));
  stage.caption = describe_highest(stage, *pinned, measure) +
                  (scores->has(measure) ? describe_highest(stage, *scores, measure) : why_unmeasured(stage, measure));
}

}  // namespace llmx
