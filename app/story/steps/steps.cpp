#include "app/story/steps/steps.hpp"

#include "app/story/drawing/morph.hpp"
#include "app/story/lab/lab.hpp"
#include "app/story/parts/chain.hpp"

namespace llmx {
namespace {

constexpr float kCaptionHeight = 38;

Drawing draw_with_caption(const Context& context, const Canvas& like, Rect area, Moment moment,
                          const std::function<void(Stage&)>& draw) {
  Canvas canvas = like.blank();
  const Rect strip = area.take_bottom(kCaptionHeight, 4);
  Stage stage{context, canvas, canvas.theme, area, moment};
  draw(stage);

  const std::string& caption = context.own_caption.empty() ? stage.caption : context.own_caption;
  TextStyle style{context.is_lean() ? 16.0F : 14.0F, {}, Align::centre};
  while (style.size > kSmallText && canvas.paragraph_height(strip.w, caption, style) > kCaptionHeight + 2) --style.size;
  if (context.is_lean() && context.scene.lecture.quiz != Quiz::none)
    canvas.box("caption/wash", strip.inset(-4, -1), {canvas.theme.accent_wash, {}, 7});
  const auto inside = canvas.clipped(context.own_caption.empty() ? kEverywhere : strip.inset(-4, -2));
  canvas.paragraph("caption", strip.at_most(strip.w, canvas.paragraph_height(strip.w, caption, style)), caption, style);
  return std::move(canvas.drawing);
}

void no_output(Stage& stage, float t) {
  draw_chain(stage, stage.area,
             {{view_of(stage.results.run, {Tensor::resid_post, stage.config().layers - 1}, stage.theme), "", 1,
               ease(t, 0, 0.4F)}});
  stage.caption = stage.say("common.headless.caption", {{"reason", stage.run().model->missing_head()}});
}

Drawing draw_beat(const Context& context, const Canvas& like, const Rect& area, Moment moment, float t) {
  constexpr std::array kSteps = {prologue_beats, token_beats,        embedding_beats, position_beats,  attention_beats,
                                 mixing_beats,   feed_forward_beats, residual_beats,  prediction_beats};
  const Config& config = context.config();
  // The run of a layer that suits the step is on its way.
  if (!suits_step(config, moment.step, context.run().layer)) return {};
  const Beat beat = lacks_output(config, moment) ? no_output : kSteps.at(moment.step)().at(moment.beat());
  return draw_with_caption(context, like, area, moment, [&](Stage& stage) { beat(stage, t); });
}

}  // namespace

std::vector<int> stream_places(const Run& run) {
  const Config& config = run.config();
  std::vector<int> places = {-1};
  for (int layer = 0; layer < config.layers; ++layer) {
    if (config.in_encoder(layer) == config.in_encoder(run.layer) && config.has_feed_forward(layer))
      places.push_back(layer);
  }
  return places;
}

bool lacks_output(const Config& config, Moment moment) {
  const std::pair beat(moment.step, moment.beat());
  return !config.predicts() &&
         (moment.step == kFirstStep || beat == std::pair(3, 2) || beat == std::pair(5, 4) || beat > std::pair(8, 0));
}

Drawing draw_moment(const Context& context, const Canvas& like, const Rect& area, Moment moment) {
  const float t = context.scene.settings.reduced_motion ? 1 : moment.beat_time();
  const std::optional<Moment> before = moment.previous_rest();
  Drawing drawing = draw_beat(context, like, area, moment, ramp(t, before ? kMoveUntil : 0, kHoldFrom));
  if (t >= kMoveUntil || !before) return drawing;
  return morph(draw_beat(context, like, area, *before, 1), std::move(drawing), t / kMoveUntil);
}

Drawing draw_stage_picture(const Context& context, const Canvas& like, Rect area) {
  const Scene& scene = context.scene;
  if (const auto& compare = scene.compare) {
    return draw_with_caption(context, like, area, scene.moment,
                             [&](Stage& stage) { draw_comparison(stage, *compare); });
  }
  const std::optional<Enlargement>& enlarged = scene.view.enlarged;
  if (!enlarged ||
      !is_available(context.run(), {enlarged->matrix.tensor, context.run().layer, enlarged->matrix.head})) {
    return scene.lab.open ? draw_with_caption(context, like, area, scene.moment, draw_lab_picture)
                          : draw_moment(context, like, area, scene.moment);
  }
  // It has no caption of its own, so it takes that room too.
  area.h += context.own_caption.empty() ? kCaptionHeight - 2 : 0;
  return draw_with_caption(context, like, area, scene.moment,
                           [&](Stage& stage) { draw_enlargement(stage, *enlarged); });
}

}  // namespace llmx
