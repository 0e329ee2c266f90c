#include "app/views/parts/large_picture.hpp"

#include "app/drawing/transforms.hpp"
#include "app/views/parts/heads.hpp"

namespace llmx {

void draw_large_picture(Stage& stage, DrawPicture picture, float t) {
  if (stage.area.w < kTallRoom.x && stage.area.h > stage.area.w)
    return draw_magnified(stage, picture, t, {stage.area.w, stage.area.h}, 1);  // on a phone
  const auto fit = [&](Vec2 room) { return std::min({stage.area.w / room.x, stage.area.h / room.y, 1.3F}); };
  const float factor = std::max(fit(kWideRoom), fit(kTallRoom));
  // Wider than the wide room, a row of numbers would be hard to follow.
  const Vec2 size = factor == fit(kWideRoom) ? kWideRoom : Vec2{stage.area.w, stage.area.h} * (1 / factor);
  draw_magnified(stage, picture, t, size, factor);
}

void draw_magnified(Stage& stage, DrawPicture picture, float t, Vec2 size, float factor) {
  Canvas canvas = stage.canvas.blank_to_magnify(factor);
  Stage own{stage, canvas, stage.theme, {0, 0, size.x, size.y}, stage.moment};
  picture(own, t);
  stage.caption = own.caption;
  stage.canvas.append(magnified(std::move(canvas.drawing), factor, stage.area.centre() - size * (factor / 2)));
}

std::string brief_number(float value, int decimals) {
  if (std::isfinite(value) && std::abs(value) >= 1e4F) return short_number(value);
  if (std::abs(value) < 0.5F * std::pow(10.0F, -decimals)) return "0";
  const bool is_whole = std::abs(value - std::round(value)) < 1e-5F || std::abs(value) >= 100;
  return number(value, is_whole ? 0 : (std::abs(value) >= 10 ? 1 : decimals));
}

std::string signed_number(float value, int decimals) {
  const std::string text = brief_number(value, decimals);
  return value > 0 && text != "0" ? "+" + text : text;
}

void draw_gain_row(Stage& stage, const HeadId& head, Rect row) {
  const std::string id = stage.config().depth() > 1 ? "gain" + head.name() : fmt::format("gain{}", head.index);
  stage.canvas.label(id + "/value", row.take_right(40, 2),
                     fmt::format("×{:.2f}", stage.scene.inputs.interventions.gain(head)),
                     {kNoteText, stage.theme.head_ink(head.index), Align::right});
  draw_gain_slider(stage.canvas, id, row, {head}, stage.state);
}

Rect draw_head_name(Stage& stage, const std::string& id, const HeadId& head, Vec2 left, float size) {
  return stage.canvas.text(id, left, stage.say("labels.head_named", {{"name", stage.head_name(head)}}),
                           bold(size, stage.theme.head_ink(head.index)));
}

void draw_named_gain_row(Stage& stage, int head, Rect row) {
  const float width = draw_head_name(stage, fmt::format("head{}/name", head), {0, head}, row.left_middle()).w;
  row.take_left(std::max(50.0F, width + 4));
  draw_gain_row(stage, {0, head}, row);
}

}  // namespace llmx
