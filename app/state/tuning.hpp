#pragma once

#include "app/state/app_state.hpp"

namespace llmx::tuning {

/// Starts to look for a steering, in place of any that there is.
void steer(AppState& state, const lab::PromptsPtr& pairs);
/// With a text on which it shows, unless the user has typed one.
void steer_by_example(AppState& state, const lab::SteeringExample& example);
void take_steering(AppState& state, const lab::Steering& steering);
void set_strength(AppState& state, float strength);

/// Starts to fit gains to the Lab's metric on those prompts; with `to_wrong`, as if the wrong answers were the right
/// ones.
void fit(AppState& state, const lab::PromptsPtr& prompts, bool to_wrong);
/// Whoever has moved a gain since the last step has taken over, and the fit stops.
void take_step(AppState& state, const std::shared_ptr<const lab::Fit>& step);

void stop(AppState& state);

}  // namespace llmx::tuning
