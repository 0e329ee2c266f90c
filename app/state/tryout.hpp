#pragma once

#include "app/state/app_state.hpp"

/// A step's question changes the text, the gains or the switches only for as long as the learner stays in that step.
namespace llmx {

/// `set_up` makes the change.
void begin_tryout(AppState& state, const std::function<void(AppState&)>& set_up);
/// The inputs with the tryout taken back. What the learner has changed since then stays.
Inputs without_tryout(const AppState& state);
void end_tryout(AppState& state);

}  // namespace llmx
