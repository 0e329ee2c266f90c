#include "app/views/map/map_stage.hpp"
#include "app/map/steering.hpp"

namespace llmx {
namespace {

constexpr float kLeastChange = 0.002F;

}  // namespace

Viewport::Viewport(const MapFrame& frame, const Rect& area)
    : frame_(frame), area_(area), scale_(std::min(area.w, kFrameAspect * area.h) / frame.span) {}

Vec2 Viewport::place(Vec2 point) const {
  return {static_cast<float>(area_.mid_x() + (point.x - frame_.x) * scale_),
          static_cast<float>(area_.mid_y() + (point.y - frame_.y) * scale_)};
}

Rect Viewport::place(const Rect& rect) const {
  const Vec2 corner = place(Vec2{rect.x, rect.y});
  return {corner.x, corner.y, static_cast<float>(rect.w * scale_), static_cast<float>(rect.h * scale_)};
}

MapFrame Viewport::frame_around(const Rect& placed) const {
  const MapFrame own = MapFrame::around(placed);
  return {frame_.x + (own.x - area_.mid_x()) / scale_, frame_.y + (own.y - area_.mid_y()) / scale_, own.span / scale_};
}

MapFrame Viewport::zoomed(double factor, Vec2 anchor) const {
  const double span = std::max(kNearestSpan, frame_.span / factor);
  const double shift = (1 - span / frame_.span) / scale_;
  return {frame_.x + (anchor.x - area_.mid_x()) * shift, frame_.y + (anchor.y - area_.mid_y()) * shift, span};
}

MapFrame Viewport::dragged(Vec2 by) const { return {frame_.x - by.x / scale_, frame_.y - by.y / scale_, frame_.span}; }

MapStage::Dimming MapStage::dimmed_until(int layer, int step) const {
  const float opacity = mix(0.16F, 1, ease(progress(layer, step), 0, 0.6F));
  return {canvas.faded(opacity), labels.canvas.faded(opacity)};
}

float MapStage::change(int layer, Hook hook) const {
  return flow(layer) == nullptr ? 0 : relative_change((*flow(layer))[hook], (*run->plain_flow[layer])[hook]);
}

float MapStage::head_change(int layer, int head) const {
  return flow(layer) == nullptr
             ? 0
             : relative_change(flow(layer)->heads.row(head), run->plain_flow[layer]->heads.row(head));
}

float MapStage::gain(int layer, int head) const {
  return run ? stage.scene.inputs.interventions.gain(config.head(layer, head)) : 1;
}

Control& MapStage::add_target(const std::string& control_id, const Rect& placed, const Camera& camera) const {
  Control& control = canvas.control(control_id, placed);
  control.on_click = [camera](const Pointer&) -> Action {
    return [camera](AppState& state) { map_actions::fly_to(state, camera); };
  };
  return control;
}

Action MapStage::fly_to(const Rect& placed) const {
  return steer_camera(
      stage.results.run.value, [goal = view.frame_around(placed)](const MapFrame&) { return goal; }, Flight().seconds);
}

float glow_of(float change) { return change < kLeastChange ? 0 : std::sqrt(std::min(1.0F, change)); }

void draw_glow(const MapStage& map, const std::string& id, const Rect& placed, float change) {
  const float glow = glow_of(change);
  if (glow == 0) return;
  const float reach = std::clamp(0.5F * map.layout.stacks.front().sizes.gap * map.view.scale(), 2.0F, 12.0F);
  const float width = reach * (0.25F + 0.75F * glow);
  map.canvas.box(id + "/glow", map.view.crop(placed).inset(-width / 2),
                 {{}, map.theme.change.faded(0.2F + 0.8F * glow), 2, width});
}

std::string describe_change(const MapStage& map, float change) {
  return glow_of(change) == 0 ? "" : "\n" + map.stage.say("map.changed", {{"share", percent(change)}});
}

}  // namespace llmx
