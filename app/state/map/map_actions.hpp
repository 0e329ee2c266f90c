#pragma once

#include "app/drawing/action.hpp"
#include "app/state/app_state.hpp"

namespace llmx {

/// How long Play takes through the whole model.
constexpr float kSecondsThroughMap = 14;

namespace map_actions {

/// In place of whatever is shown, with the whole model in view.
void open(AppState& state);
/// From a step of the lesson, the camera rises out of that step's part. From the map, it goes back to the lesson.
void toggle(AppState& state);
/// The chosen layer and head follow the camera.
void fly_to(AppState& state, const Camera& camera, float seconds = Flight().seconds);
void fly_into_step(AppState& state, int step, const HeadId& head);
/// To the part that holds the one in view.
void fly_out(AppState& state);
void toggle_other(AppState& state);
void toggle_play(AppState& state);
void seek(AppState& state, float time);
void advance(AppState& state, float seconds);

/// While d_model is dragged, the camera pulls back by less than the model grows, so that its growth can be seen.
void follow_growth(AppState& state, double factor);

}  // namespace map_actions
}  // namespace llmx
