#include "app/views/parts/fixed_picture.hpp"

#include "app/drawing/magnify.hpp"
#include "app/views/parts/gain_slider.hpp"

namespace llmx {

void draw_fixed_picture(Stage& stage, DrawPicture picture, float t) {
  constexpr float kLargest = 1.3F;
  const float factor = std::min({stage.area.w / kPictureSize.x, stage.area.h / kPictureSize.y, kLargest});
  Canvas canvas = stage.canvas.blank_to_magnify(factor);
  Stage small{stage, canvas, stage.theme, {0, 0, kPictureSize.x, kPictureSize.y}, stage.moment};
  picture(small, t);
  stage.caption = small.caption;
  stage.canvas.append(magnified(std::move(canvas.drawing), factor, stage.area.centre() - kPictureSize * (factor / 2)));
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
  stage.canvas.text(id + "/value", row.take_right(40, 2).right_middle(),
                    fmt::format("×{:.2f}", stage.scene.inputs.interventions.gain(head)),
                    {kPictureText, stage.theme.head_ink(head.index), Align::right});
  draw_gain_slider(stage.canvas, id, row, {head}, stage.state);
}

Rect draw_head_name(Stage& stage, const std::string& id, const HeadId& head, Vec2 left, float size) {
  return stage.canvas.text(id, left, "Head " + stage.head_name(head),
                           {size, stage.theme.head_ink(head.index), Align::left, true});
}

}  // namespace llmx
