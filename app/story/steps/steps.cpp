#include "app/story/steps/steps.hpp"

#include "app/story/drawing/morph.hpp"

namespace llmx {
namespace {

Beat beat_at(Moment moment) {
  const std::vector<Beat> beats = {step5::reports, step5::concatenate,        step5::project,
                                   step5::sum,     step5::without_projection, step5::cost};
  return beats.at(moment.beat());
}

Drawing draw_beat(const Context& context, const Canvas& like, Rect area, Moment moment, float t) {
  constexpr float kCaptionHeight = 38;
  Canvas canvas = like.blank();
  const Rect strip = area.take_bottom(kCaptionHeight, 4);
  Stage stage{context, canvas, canvas.theme, area, moment};
  beat_at(moment)(stage, t);

  TextStyle style{14, {}, Align::centre};
  while (style.size > kSmallText && canvas.paragraph_height(strip.w, stage.caption, style) > kCaptionHeight + 2)
    --style.size;
  canvas.paragraph("caption", strip.at_most(strip.w, canvas.paragraph_height(strip.w, stage.caption, style)),
                   stage.caption, style);
  return std::move(canvas.drawing);
}

}  // namespace

Drawing draw_moment(const Context& context, const Canvas& like, const Rect& area, Moment moment) {
  const float t = moment.beat_time();
  Drawing drawing = draw_beat(context, like, area, moment, ramp(t, kMoveUntil, kHoldFrom));
  const std::optional<Moment> before = moment.previous_rest();
  if (t >= kMoveUntil || !before) return drawing;
  return morph(draw_beat(context, like, area, *before, 1), std::move(drawing), t / kMoveUntil);
}

}  // namespace llmx
