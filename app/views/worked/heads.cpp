#include "app/views/parts/heads.hpp"
#include <numbers>
#include "app/views/worked/pictures.hpp"

namespace llmx::worked_pictures {

void draw_arc(Stage& stage, const std::vector<Rect>& chips, int head, float height, const std::string& label,
              float grown) {
  constexpr int kChords = 32;
  const Index key = strongest_key(stage.run(), head, stage.token());
  const float apart = key == stage.token() ? 12 : 0;
  const Vec2 from{chips[key].mid_x() - apart, chips[key].y - 2};
  const Vec2 to{chips[stage.token()].mid_x() + apart, chips[stage.token()].y - 2};
  std::vector<Vec2> points;
  for (int chord = 0; chord <= kChords; ++chord) {
    const float angle = std::numbers::pi_v<float> * std::max(0.01F, grown) * chord / kChords;
    points.push_back(mix(from, to, (1 - std::cos(angle)) / 2) - Vec2{0, height * std::sin(angle)});
  }
  const float share = stage.run().shown_layer().patterns[head](stage.token(), key);
  const std::string id = fmt::format("arc{}", head);
  stage.canvas.path(id, std::move(points), stage.theme.wash(stage.theme.head(head), 0.55F), 1 + 5 * share);
  const auto once_there = stage.canvas.faded(ease(grown, 0.6F, 1));
  const float reach = stage.canvas.width(label, bold(kNoteText)) / 2;
  stage.canvas.text(id + "/label", {confine((from.x + to.x) / 2, reach, stage.area.w - reach), to.y - height + 15},
                    label, bold(kNoteText, stage.theme.head_ink(head), Align::centre));
}

std::string head_question(const Stage& stage, int head) {
  const auto changes_looking = [](const auto& edit) {
    return !edit.first.tensor.ends_with("output.weight") && edit.first.tensor.find("attention") != std::string::npos;
  };
  if (std::ranges::any_of(stage.scene.inputs.model.edits, changes_looking)) return stage.say("worked.head.edited");
  return stage.say(fmt::format("worked.head{}.asks", head));
}

void draw_head_gains(Stage& stage, const Rect& area) {
  for (int head = 0; head < stage.config().heads; ++head)
    draw_named_gain_row(stage, head, area.column(head, stage.config().heads, kMargin));
}

Toolbar head_toolbar(Stage& stage) {
  Toolbar toolbar(stage);
  if (!stage.scene.stop()) toolbar.heads();
  return toolbar;
}

Values favourite_key(const Stage& stage) {
  const Run& run = stage.run();
  const Index key = strongest_key(run, run.head, stage.token());
  return {{"key", run.keys[key].label},
          {"dot", brief_number(run.dots(stage.token(), key))},
          {"share", percent(run.shown_layer().patterns[run.head](stage.token(), key))}};
}

}  // namespace llmx::worked_pictures
