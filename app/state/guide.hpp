#pragma once

#include "app/state/app_state.hpp"

/// Moving along the guided path. Each stop starts as it was written, whatever was tried before.
namespace llmx::guide {

/// Null off the path.
const Page* current_stop(const AppState& state);

void go_to(AppState& state, int stop);
/// To where the learner last was.
void resume(AppState& state);
void next(AppState& state);
void previous(AppState& state);
/// Brings back what was on screen before the path. Off the path it does nothing.
void leave(AppState& state);
/// Opens the stop's step, with the stop's model and text. Unless the stop has edited weights, the user's own apply.
void explore(AppState& state);

void answer(AppState& state, float given);
void advance(AppState& state, float seconds);

}  // namespace llmx::guide
