#include "app/state/map/map_actions.hpp"

#include "app/state/actions.hpp"

namespace llmx {
namespace {

MapPart part_of_step(int step) {
  switch (step) {
    case kPrologue: return MapPart::whole;
    case kAttentionStep: return MapPart::attention;
    case kMixingStep: return MapPart::mixing;
    case kFeedForwardStep: return MapPart::feed_forward;
    case kResidualStep: return MapPart::block;
    case kPredictionStep: return MapPart::output;
    default: return MapPart::input;
  }
}

void set_camera(AppState& state, const Camera& camera) {
  if (!state.scene.shows_map()) return;
  state.scene.map()->camera = camera;
  state.playback.flight.reset();
  if (camera.part == MapPart::whole || camera.part == MapPart::both) return;
  const bool names_head =
      camera.part == MapPart::head || (camera.part == MapPart::matrix && camera.tensor == Tensor::pattern);
  actions::select(state, names_head ? camera.head : camera.head.sibling(state.scene.inputs.head));
}

}  // namespace

namespace map_actions {

void open(AppState& state) {
  actions::seek(state, state.playback.until ? state.scene.moment.beat_end() : state.scene.moment);
  state.scene.view.inspected.clear();
  navigate(state, MapView());
}

void toggle(AppState& state) {
  if (state.scene.shows_map()) return actions::seek(state, state.scene.moment);
  const bool from_lesson = !state.scene.shows_lab() && !state.scene.compare();
  open(state);
  if (from_lesson && !state.settings.reduced_motion)
    state.playback.flight = {
        .from = {.part = part_of_step(state.scene.moment.step), .head = state.scene.inputs.chosen()}};
}

void fly_to(AppState& state, const Camera& camera, float seconds) {
  if (!state.scene.shows_map()) return;
  const Camera from = state.scene.map()->camera;
  set_camera(state, camera);
  if (seconds > 0 && !state.settings.reduced_motion && from != camera)
    state.playback.flight = {.from = from, .seconds = seconds};
}

void fly_into_step(AppState& state, int step, const HeadId& head) {
  fly_to(state, {.part = part_of_step(step), .head = head}, 0.7F);
  if (state.playback.flight) {
    state.playback.flight->opens_step = step;
  } else {
    actions::open_step(state, step);
  }
}

void fly_out(AppState& state) {
  const Camera camera = state.scene.map_view().camera;
  Camera wider{.part = camera.part, .head = camera.head, .tensor = camera.tensor};
  if (camera.zoom <= 1.5) {
    const bool is_in_block =
        camera.part == MapPart::head || camera.part == MapPart::mixing || camera.part == MapPart::matrix;
    wider.part = is_in_block ? MapPart::block : MapPart::whole;
  }
  fly_to(state, wider.part == MapPart::whole ? Camera() : wider);
}

void toggle_other(AppState& state) {
  if (!state.scene.shows_map()) return;
  const bool shows_other = state.scene.map()->shows_other = !state.scene.map()->shows_other;
  fly_to(state, {.part = shows_other ? MapPart::both : MapPart::whole}, 2);
}

void toggle_play(AppState& state) {
  if (!state.scene.shows_map() || std::exchange(state.playback.plays_map, false)) return;
  state.playback.plays_map = true;
  if (state.scene.map()->time >= 1) state.scene.map()->time = 0;
}

void seek(AppState& state, float time) {
  state.playback.plays_map = false;
  if (state.scene.shows_map()) state.scene.map()->time = std::clamp(time, 0.0F, 1.0F);
}

void advance(AppState& state, float seconds) {
  Playback& playback = state.playback;
  if (!state.scene.shows_map()) return;
  if (playback.plays_map) {
    state.scene.map()->time = std::min(1.0F, state.scene.map()->time + seconds / kSecondsThroughMap);
    playback.plays_map = state.scene.map()->time < 1;
  }
  if (!playback.flight) return;
  playback.flight->time += seconds / playback.flight->seconds;
  if (playback.flight->time < 1) return;
  const std::optional<int> step = playback.flight->opens_step;
  playback.flight.reset();
  if (step) actions::open_step(state, *step);
}

void follow_growth(AppState& state, double factor) {
  if (!state.scene.shows_map() || state.scene.map()->camera.part != MapPart::whole) return;
  Camera& camera = state.scene.map()->camera;
  camera.zoom *= std::pow(factor, 0.3);
  camera.y = 0.5 / std::max(1.0, camera.zoom);  // the stream stays in view
  state.playback.flight.reset();
}

}  // namespace map_actions
}  // namespace llmx
