#pragma once

#include "app/state/app_state.hpp"

namespace llmx {

/// The one way from screen to screen. It stops what plays, and ends what a stop or a question has set up.
void navigate(AppState& state, const Screen& to);
/// Where closing the Lab, a comparison or a slide leads.
Screen screen_under(const AppState& state);
inline void close_screen(AppState& state) { navigate(state, screen_under(state)); }
/// The map, on screen or covered. Null if the user has left it.
const MapView* open_map(const AppState& state);

// A step's question changes the text, the gains or the switches only for as long as the learner stays in that step.
/// `set_up` makes the change.
void begin_tryout(AppState& state, const std::function<void(AppState&)>& set_up);
/// The inputs with the tryout taken back. What the learner has changed since then stays.
Inputs without_tryout(const AppState& state);
void end_tryout(AppState& state);

}  // namespace llmx
