#pragma once

#include "app/state/app_state.hpp"

/// What a lecturer does in the room beside clicking on: marking the screen, and picking a scene.
namespace llmx::presenting {

/// Goes on with the stroke that is being drawn, or starts one. `point` is in fractions of the screen.
void draw_to(AppState& state, Vec2 point);
void lift_pen(AppState& state);

constexpr int kOverviewColumns = 4;

/// Opens the overview, or only the box for a scene's number. Without a deck it does nothing.
void begin_choice(AppState& state, bool shows_all);
void move_choice(AppState& state, int by);
/// A digit adds to the number, and none takes the last one back.
void type_in_choice(AppState& state, std::optional<int> digit);
/// Whether the deck has the scene that is chosen.
bool is_valid_choice(const AppState& state);
void accept_choice(AppState& state);

}  // namespace llmx::presenting
