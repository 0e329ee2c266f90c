#pragma once

#include "app/state/app_state.hpp"

/// A step's question changes the text, the gains or the switches only for as long as the learner stays in that step.
namespace llmx {

/// `set_up` makes the change.
void begin_experiment(AppState& state, const std::function<void(AppState&)>& set_up);
/// The inputs with the experiment taken back. What the learner has changed since then stays.
Inputs without_experiment(const AppState& state);
void end_experiment(AppState& state);

}  // namespace llmx
