#include "app/views/lesson/steps.hpp"

#include "app/drawing/transforms.hpp"
#include "app/state/guide.hpp"
#include "app/views/guide/guide.hpp"
#include "app/views/lab/lab.hpp"
#include "app/views/map/map.hpp"
#include "app/views/parts/chain.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

constexpr float kCaptionHeight = 38;
/// The least that a step's picture gets at a desk, without its caption.
constexpr Vec2 kSmallestStage{734, 468};

float caption_height(const Canvas& like, float width) {
  if (width < 500) return 2 * kCaptionHeight;
  return like.is_narrow && width < 800 ? 48 : kCaptionHeight;
}

Drawing draw_with_caption(const Context& context, const Canvas& like, Rect area, Moment moment,
                          const std::function<void(Stage&)>& draw) {
  Canvas canvas = like.blank();
  canvas.reserve();
  canvas.is_narrow = false;  // a picture has no room to spare
  // A deck's long caption takes room from the picture.
  const float needed = like.paragraph_height(area.w, context.own_caption, {like.prose_size(kNoteText)});
  const Rect strip = area.take_bottom(std::max(caption_height(like, area.w), needed), 4);
  Stage stage{context, canvas, canvas.theme, area, moment};
  const bool may_reflow = context.scene.stop() || context.scene.shows_map() || context.scene.view.enlarged;
  if (like.is_narrow && area.w < kSmallestStage.x && !may_reflow) {
    stage.window = area;
    stage.area = {area.x, area.y, kSmallestStage.x, area.h - kPanBarRoom};
  }
  draw(stage);
  if (stage.window) {
    const Pan pan{context.state.window.stage_pan, [](Vec2 to) { return assign(&WindowState::stage_pan, to); }};
    draw_panned(canvas, "picture", area, pan, std::exchange(canvas.drawing, {}), {kSmallestStage.x, 0});
  }
  if (context.withholds_prediction && names_prediction(context, stage.caption)) stage.caption.clear();

  const std::string& caption = context.own_caption.empty() ? stage.caption : context.own_caption;
  const TextStyle style = canvas.fitted(
      {0, 0, strip.w, strip.h + 2}, caption,
      {context.is_lean() || like.is_narrow || (context.scene.stop() && area.w > 800) ? kLargeText : kBodyText,
       {},
       Align::centre});
  if (context.is_lean() &&
      (context.state.presentation.quiz != Quiz::none || context.state.presentation.hides_results()))
    canvas.box("caption/wash", strip.inset(-4, -1), {canvas.theme.accent_wash, {}, kCorner});
  const auto inside = canvas.clipped(context.own_caption.empty() ? kEverywhere : strip.inset(-4, -2));
  canvas.paragraph("caption", strip.at_most(strip.w, canvas.paragraph_height(strip.w, caption, style)), caption,
                   as(Role::paragraph, style));
  return std::move(canvas.drawing);
}

/// One person reads its line above it, beside the heading. A room has its own title and prediction.
Drawing draw_map_stage(const Context& context, const Canvas& like, Rect area) {
  if (context.is_lean() || like.is_narrow || !context.own_caption.empty()) {
    return draw_with_caption(context, like, area, context.scene.moment, [](Stage& stage) {
      if (stage.audience == Audience::print && !stage.hides_results())
        draw_prediction_panel(stage.canvas, stage, stage.area.take_right(150, 10).at_most(150, 240));
      draw_map(stage);
    });
  }
  Canvas canvas = like.blank();
  canvas.reserve();
  Rect heading = area.take_top(28, 4).inset(4, 0);
  Stage stage{context, canvas, canvas.theme, area, context.scene.moment};
  draw_map(stage);
  canvas.take_label("map/heading", heading, 18, map_heading(context), bold(kHeadingText));
  TextStyle style{.size = kBodyText, .max_width = heading.w, .may_be_shortened = true};
  while (style.size > kSmallText && canvas.width(stage.caption, style) > heading.w) --style.size;
  canvas.text("caption/0", {heading.x, heading.mid_y() + 1.5F}, stage.caption, as(Role::paragraph, style));
  return std::move(canvas.drawing);
}

void no_output(Stage& stage, float t) {
  draw_chain(stage, stage.area,
             {{view_of(stage, stage.results.run.value, {Tensor::resid_post, stage.config().depth() - 1}, stage.theme),
               "", ease(t, 0, 0.4F)}});
  stage.caption = stage.say("common.headless.caption", {{"reason", stage.run().model->missing_head()}});
}

Drawing draw_beat(const Context& context, const Canvas& like, const Rect& area, Moment moment, float t) {
  // The run of a layer that suits the step is on its way.
  if (!suits_step(context.config(), moment.step, context.run().layer)) return {};
  const auto draw =
      lacks_output(context, moment) ? no_output : context.lesson().page(moment, *context.run().model).draw;
  return draw_with_caption(context, like, area, moment, [&](Stage& stage) { draw(stage, t); });
}

Drawing draw_stop(const Context& context, const Canvas& like, const Rect& area, const Page& stop) {
  const auto draw = [&](const Page& page, float t) {
    return draw_with_caption(context, like, area, context.scene.moment,
                             [&](Stage& stage) { draw_stop_picture(stage, page, t); });
  };
  const float time = context.state.guide.time;
  Drawing drawing = draw(stop, ramp(time, kGrowUntil, 1));
  const Page* before = time < kGrowUntil ? stop_to_grow_from(context) : nullptr;
  return before == nullptr ? drawing : morph(draw(*before, 1), std::move(drawing), time / kGrowUntil);
}

}  // namespace

float narrow_stage_height(const Canvas& like, float width) {
  return kSmallestStage.y + kPanBarRoom + 4 + caption_height(like, width);
}

std::vector<int> stream_places(const Run& run) {
  const Config& config = run.config();
  std::vector<int> places = {-1};
  for (int layer = 0; layer < config.depth(); ++layer) {
    if (config.in_encoder(layer) == config.in_encoder(run.layer) && config.has_feed_forward(layer))
      places.push_back(layer);
  }
  return places;
}

std::string narration_key(const Context& context) {
  const Scene& scene = context.scene;
  if (scene.compare()) return fmt::format("compare.{}", name_of(scene.compare()->kind, sandbox::kComparisonNames));
  if (scene.stop() || !context.results.run) return context.lesson().page(scene).words;
  return context.lesson().page(scene.moment, *context.run().model).words;
}

bool lacks_output(const Context& context, Moment moment) {
  return !context.config().predicts() && context.lesson().beat(moment).shows_prediction;
}

Drawing draw_moment(const Context& context, const Canvas& like, const Rect& area, Moment moment) {
  const float t = context.state.settings.reduced_motion ? 1 : moment.progress;
  const std::optional<Moment> before =
      context.lesson().is_side_beat(moment) ? std::nullopt : context.lesson().previous_rest(moment);
  Drawing drawing = draw_beat(context, like, area, moment, ramp(t, before ? kMoveUntil : 0, kHoldFrom));
  if (t >= kMoveUntil || !before) return drawing;
  return morph(draw_beat(context, like, area, *before, 1), std::move(drawing), t / kMoveUntil);
}

Drawing draw_stage_picture(const Context& context, const Canvas& like, Rect area) {
  const AppState& state = context.state;
  if (context.hides_results() && gives_prediction_away(context))
    return draw_with_caption(context, like, area, state.scene.moment, draw_open_question);
  if (const Page* stop = guide::current_stop(state)) return draw_stop(context, like, area, *stop);
  if (const Compare* compare = state.scene.compare()) {
    return draw_with_caption(context, like, area, state.scene.moment,
                             [&](Stage& stage) { draw_comparison(stage, *compare); });
  }
  if (state.scene.shows_map()) return draw_map_stage(context, like, area);
  const std::optional<Enlargement>& enlarged = state.scene.view.enlarged;
  if (!enlarged ||
      !is_available(context.run(), {enlarged->matrix.tensor, context.run().layer, enlarged->matrix.head})) {
    return state.scene.shows_lab() ? draw_with_caption(context, like, area, state.scene.moment, draw_lab_picture)
                                   : draw_moment(context, like, area, state.scene.moment);
  }
  // It has no caption of its own, so it takes that room too.
  area.h += context.own_caption.empty() ? kCaptionHeight - 2 : 0;
  return draw_with_caption(context, like, area, state.scene.moment,
                           [&](Stage& stage) { draw_enlargement(stage, *enlarged); });
}

}  // namespace llmx
