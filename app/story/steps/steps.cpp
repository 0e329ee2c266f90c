#include "app/story/steps/steps.hpp"

#include "app/story/drawing/morph.hpp"

namespace llmx {
namespace {

Drawing draw_with_caption(const Context& context, const Canvas& like, Rect area, Moment moment,
                          const std::function<void(Stage&)>& draw) {
  constexpr float kCaptionHeight = 38;
  Canvas canvas = like.blank();
  const Rect strip = area.take_bottom(kCaptionHeight, 4);
  Stage stage{context, canvas, canvas.theme, area, moment};
  draw(stage);

  TextStyle style{14, {}, Align::centre};
  while (style.size > kSmallText && canvas.paragraph_height(strip.w, stage.caption, style) > kCaptionHeight + 2)
    --style.size;
  canvas.paragraph("caption", strip.at_most(strip.w, canvas.paragraph_height(strip.w, stage.caption, style)),
                   stage.caption, style);
  return std::move(canvas.drawing);
}

Drawing draw_beat(const Context& context, const Canvas& like, const Rect& area, Moment moment, float t) {
  constexpr std::array kSteps = {prologue_beats, token_beats,        embedding_beats, position_beats,  attention_beats,
                                 mixing_beats,   feed_forward_beats, residual_beats,  prediction_beats};
  const Beat beat = kSteps.at(moment.step)().at(moment.beat());
  return draw_with_caption(context, like, area, moment, [&](Stage& stage) { beat(stage, t); });
}

}  // namespace

Drawing draw_moment(const Context& context, const Canvas& like, const Rect& area, Moment moment) {
  const float t = context.scene.settings.reduced_motion ? 1 : moment.beat_time();
  const std::optional<Moment> before = moment.previous_rest();
  Drawing drawing = draw_beat(context, like, area, moment, ramp(t, before ? kMoveUntil : 0, kHoldFrom));
  if (t >= kMoveUntil || !before) return drawing;
  return morph(draw_beat(context, like, area, *before, 1), std::move(drawing), t / kMoveUntil);
}

Drawing draw_compare_view(const Context& context, const Canvas& like, const Rect& area, const Compare& state) {
  return draw_with_caption(context, like, area, context.scene.moment,
                           [&](Stage& stage) { draw_comparison(stage, state); });
}

}  // namespace llmx
