#include <numeric>

#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/projection.hpp"
#include "app/views/parts/toolbar.hpp"

// Step 5, beat 5: three measured answers to "why not just concatenate?".
namespace llmx::step5 {
namespace {

struct Column {
  const char* key;
  const ProjectionVariant* variant;
  const char* absence;  // the lesson entry that says why there is no variant
};

void draw_measure(Stage& stage, const std::string& id, Rect row, const std::string& name, float value, float grown) {
  stage.canvas.label(id + "/name", row.take_left(84, 4), name, within(84, {kNoteText}));
  stage.canvas.label(id + "/value", row.take_right(38, 6), percent(value), bold(kNoteText, Align::right));
  draw_bar(stage.canvas, id, row.at_most(INFINITY, 10), value * grown, {}, stage.theme.accent);
}

void draw_measures(Stage& stage, const std::string& id, const ProjectionVariant& variant, TokenId word, Rect area,
                   float grown) {
  draw_measure(stage, id + "/word", area.take_top(20), in_quotes(stage.word(word)),
               variant.run->prediction.probabilities(0, word), grown);
  if (variant.skills) {
    for (int skill = 0; skill < std::ssize(*variant.skills); ++skill) {
      draw_measure(stage, fmt::format("{}/skill{}", id, skill), area.take_top(20), skill_title(stage, skill),
                   variant.skills->at(skill), grown);
    }
    return;
  }
  const std::string top = in_quotes(stage.word(variant.run->prediction.top[0].id));
  stage.canvas.label(id + "/top", area.take_top(20), stage.say("step5.why-wo.top") + " " + top,
                     within(area.w, {kNoteText}));
  if (variant.loss)
    stage.canvas.label(id + "/loss", area.take_top(20),
                       stage.say("step5.loss_on_text", {{"loss", number(*variant.loss)}}), {kNoteText});
}

void draw_matrices(Stage& stage, const std::string& id, const std::shared_ptr<const Run>& run, Rect area,
                   bool is_shown_model) {
  constexpr float kBetween = kCaptionRoom - 10 + kStripHeight;
  constexpr float kLeastHeight = 34;  // for the name of the row axis
  const Config& config = run->config();
  area.take_left(kAxisRoom + kBandStrip - 4);
  const ShapeScale scale = ShapeScale::largest(*run, [&](const ShapeScale& trial) {
    return trial.length(config.d_model) <= area.w && trial.length(config.concat_width()) +
                                                             std::max(kLeastHeight, trial.length(run->length())) +
                                                             kBetween + kCaptionRoom - 14 <=
                                                         area.h;
  });
  const auto take_place = [&](const TensorView& view, float gap) {
    const Vec2 size = scale.size(view.grid);
    return centred(size, area.take_top(size.y, gap));
  };
  const auto view_for = [&](Tensor tensor) {
    TensorView view = view_of(stage, run, {tensor, run->layer}, stage.theme);
    view.scale = stage.view(tensor).scale;  // the three are compared
    if (!is_shown_model) {
      view.id = id + "/" + view.id;
      view.ref.reset();
    }
    return view;
  };
  const TensorView weights = view_for(Tensor::w_o);
  const Rect weight_cells = take_place(weights, kBetween);
  for (int head = 0; head < config.heads; ++head) {
    const Rect band = weight_cells.row(head, config.heads);
    const std::string strip = is_shown_model ? fmt::format("w_o{}/strip", head) : fmt::format("{}/strip{}", id, head);
    stage.canvas.box(strip, {band.x - kBandStrip, band.y, kBandStrip - 2, band.h}, {stage.theme.head(head)});
    if (is_shown_model)
      draw_cells(stage, head_part(stage, weights, *run, head, stage.theme), band, {.figure = "w_o", .framed = false});
  }
  if (!is_shown_model) draw_cells(stage, weights, weight_cells, {.framed = false});
  stage.canvas.box(weights.id + "/frame", weight_cells, {{}, stage.theme.frame});
  draw_break_mark(stage, weights.id, weight_cells, weights.grid.rows(), weights.grid.cols());
  draw_captions(stage, weights.id, weights, weight_cells, {area.w, kBandStrip, false});

  const TensorView output = view_for(mixed_output(run->config()));
  const Rect output_cells = take_place(output, 0);
  draw_figure(stage, output, output_cells, {area.w, kBandStrip, false});
  draw_share_strip(stage, is_shown_model ? "shares" : id + "/shares", run->mixing, output_cells);
  draw_legend(stage, id + "/legend", output.scale, {area.right(), output_cells.bottom() + 13}, Align::right,
              area.w / 2 - 24);
  draw_legend(stage, id + "/weight-legend", weights.scale, {area.right(), weight_cells.bottom() + 13}, Align::right,
              area.w / 2 - 24);
}

const char* why_absent(const Stage& stage, bool needs_training) {
  const ProjectionComparison* study = stage.results[kProjection].get();
  if (!stage.config().output_projection) return "has_none";
  if (!stage.config().output_is_square()) return "not_square";
  if (needs_training && !stage.run().model->sandbox) return "sandbox_only";
  if (study == nullptr) return "measuring";
  return study->training ? "training" : "too_slow";
}

}  // namespace

void without_projection(Stage& stage, float t) {
  Toolbar(stage).layers().model_switch(&Switches::output_projection);
  Canvas& canvas = stage.canvas;
  const ProjectionComparison* study = stage.results[kProjection].get();
  const auto pointer = [](const std::optional<ProjectionVariant>& variant) { return variant ? &*variant : nullptr; };
  const ProjectionVariant standing_in{stage.results.run.value};
  const std::array<Column, 3> columns = {
      {{"trained", study ? &study->as_trained : &standing_in, ""},
       {"identity", study ? pointer(study->identity) : nullptr, why_absent(stage, false)},
       {"without", study ? pointer(study->trained_without) : nullptr, why_absent(stage, true)}}};
  const TokenId word = stage.run().plain_prediction.top[0].id;
  const bool has_skills = static_cast<bool>(stage.results[kPlainSkills]);

  for (int index = 0; index < 3; ++index) {
    const Column& column = columns.at(index);
    const std::string id = std::string("variant/") + column.key;
    const std::string entry = std::string("step5.why-wo.") + column.key;
    const Rect card = stage.area.column(index, 3, 10);
    canvas.box(id, card, {{}, stage.theme.border, kCorner});
    Rect area = card.inset(12, 8);
    canvas.label(id + "/name", area.take_top(24), stage.say(entry), bold(kBodyText));
    if (!stage.is_lean())
      canvas.paragraph(id + "/about", area.take_top(36, 6), stage.say(entry + ".about"), stage.note());
    if (column.variant == nullptr) {
      const Rect middle = area.at_most(area.w, 150);
      const std::string reason = std::string("step5.why-wo.") + column.absence;
      const bool waits = reason.ends_with("measuring") || reason.ends_with("training");
      const float used = canvas.paragraph(id + "/absent", middle, waits ? stage.say_waiting(reason) : stage.say(reason),
                                          {kNoteText, stage.theme.muted, Align::centre});
      if (waits) continue;
      draw_button(canvas, id + "/way-out", Rect::around({middle.mid_x(), middle.y + used + 26}, 176, 28),
                  button_for(stage, "step5.use_default_sandbox", Action(actions::apply_preset, kPresets[0])));
      continue;
    }
    const Rect measures = area.take_bottom(has_skills ? 100 : 60, 4);
    draw_matrices(stage, id, column.variant->run, area, index == 0);
    draw_measures(stage, id, *column.variant, word, measures, ease(t * 3, index, index + 1.0F));
  }

  if (study == nullptr || !study->trained_without || !study->trained_without->skills || !study->as_trained.skills) {
    stage.set_caption();
    return;
  }
  const auto mean = [](const sandbox::SkillScores& scores) {
    return std::accumulate(scores.begin(), scores.end(), 0.0F) / scores.size();
  };
  const float with = mean(*study->as_trained.skills);
  const float without = mean(*study->trained_without->skills);
  stage.set_caption({{"with", percent(with)}, {"without", percent(without)}},
                    without > with - 0.02F ? "level" : "behind");
}

}  // namespace llmx::step5
