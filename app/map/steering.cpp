#include "app/map/steering.hpp"

namespace llmx {

MapFrame current_frame(const AppState& state, const MapWorld& world) {
  const MapFrame goal = world.frame_of(state.scene.map_view().camera);
  const std::optional<Flight>& flight = state.playback.flight;
  return flight ? between(world.frame_of(flight->from), goal, ease(flight->time)) : goal;
}

Action steer_camera(const std::shared_ptr<const Run>& run, CameraMove move, float seconds) {
  return [run, move = std::move(move), seconds](AppState& state) {
    if (!state.scene.shows_map()) return;
    const MapWorld world(state.scene, *run);
    const MapFrame now = current_frame(state, world);
    // Keys that are pressed during a short flight add up.
    const bool adds_up = seconds > 0 && state.playback.flight && state.playback.flight->seconds == seconds;
    const MapFrame goal = move(adds_up ? world.frame_of(state.scene.map()->camera) : now);
    state.scene.map()->camera = world.camera_at(now);
    map_actions::fly_to(state, world.camera_at(goal), seconds);
  };
}

Action nudge_camera(const std::shared_ptr<const Run>& run, double right, double down, double zoom) {
  if (!run) return {};
  const auto move = [=](const MapFrame& frame) {
    return MapFrame{frame.x + right * frame.span, frame.y + down * frame.span, frame.span / zoom};
  };
  return steer_camera(run, move, 0.2F);
}

}  // namespace llmx
