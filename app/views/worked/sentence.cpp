#include "app/views/worked/pictures.hpp"

#include <numbers>

#include "app/views/parts/heads.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {

std::vector<Rect> draw_sentence(Stage& stage, const Rect& row, float size) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const auto chip_width = [&](const std::string& word) {
    return std::max(canvas.width(word, {size}), 1.4F * size) + 0.9F * size;
  };
  const auto total = [&] {
    float width = chip_width("?");
    for (Index at = 0; at < run.length(); ++at) width += chip_width(stage.token_text(at)) + 0.35F * size;
    return width;
  };
  while (size > kPictureText && total() > row.w) --size;

  Rect rest = row.at_most(total(), std::round(1.75F * size));
  std::vector<Rect> chips;
  for (Index at = 0; at < run.length(); ++at) {
    const std::string id = fmt::format("sentence/token{}", at);
    const Rect& chip = chips.emplace_back(rest.take_left(chip_width(stage.token_text(at)), 0.35F * size));
    const bool is_followed = at == stage.token();
    canvas.box(id + "/chip", chip,
               {stage.theme.backdrop, is_followed ? stage.theme.ink : stage.theme.border, 6, is_followed ? 1.5F : 1});
    canvas.label(id, chip, stage.token_text(at), {size, {}, Align::centre});
    add_click(canvas, id, chip, {}, stage.say("worked.click_to_swap")).menu =
        [shown = stage.results.run.value, at, &say = stage.words()] { return word_menu(say, shown, at); };
  }
  canvas.box("sentence/blank/chip", rest, {{}, stage.theme.muted, 0, 1, true});
  canvas.label("sentence/blank", rest, "?", {size, stage.theme.muted, Align::centre});
  return chips;
}

void draw_arc(Stage& stage, const std::vector<Rect>& chips, int head, float height, const std::string& label,
              float grown) {
  constexpr int kChords = 32;
  const Index key = strongest_key(stage.run(), head, stage.token());
  const bool is_loop = key == stage.token();
  const Vec2 from{chips[stage.token()].mid_x() + (is_loop ? 12.0F : 0.0F), chips[0].y - 2};
  const float to = chips[key].mid_x() - (is_loop ? 12.0F : 0.0F);
  std::vector<Vec2> points;
  for (int chord = 0; chord <= kChords; ++chord) {
    const float angle = std::numbers::pi_v<float> * std::max(0.01F, grown) * chord / kChords;
    points.push_back({mix(from.x, to, (1 - std::cos(angle)) / 2), from.y - height * std::sin(angle)});
  }
  const float share = stage.run().shown_layer().patterns[head](stage.token(), key);
  const std::string id = fmt::format("arc{}", head);
  stage.canvas.path(id, std::move(points),
                    stage.theme.head(head).faded(0.25F + 0.45F * std::min(1.0F, stage.run().gain(head))),
                    1 + 5 * share);
  const auto once_there = stage.canvas.faded(ease(grown, 0.6F, 1));
  stage.canvas.text(id + "/label", {(from.x + to) / 2, from.y - height + 14}, label,
                    bold(14, stage.theme.head_ink(head), Align::centre));
}

void draw_head_arcs(Stage& stage, const std::vector<Rect>& chips, float height, float grown) {
  const Run& run = stage.run();
  const auto key_of_head = [&](int head) { return strongest_key(run, head, stage.token()); };
  const int farthest = key_of_head(0) < key_of_head(1) ? 0 : 1;
  for (int head = 0; head < run.config().heads; ++head) {
    const float share = run.shown_layer().patterns[head](stage.token(), key_of_head(head));
    draw_arc(stage, chips, head, head == farthest ? height : 0.55F * height,
             stage.say("labels.head_share", {{"name", head}, {"share", percent(share)}}), grown);
  }
}

std::string head_question(const Stage& stage, int head) {
  const auto changes_looking = [](const auto& edit) {
    return !edit.first.tensor.ends_with("output.weight") && edit.first.tensor.find("attention") != std::string::npos;
  };
  if (std::ranges::any_of(stage.scene.inputs.model.edits, changes_looking)) return stage.say("worked.head.edited");
  return stage.say(fmt::format("worked.head{}.asks", head));
}

}  // namespace llmx
