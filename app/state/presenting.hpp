#pragma once

#include "app/state/app_state.hpp"
#include "app/state/deck.hpp"

namespace llmx::presenting {

// Moving through a deck or, without one, through the lesson.

void start(AppState& state);
/// A published deck only leaves the full screen.
void stop(AppState& state);

/// One press of the clicker, forwards or back.
void next(AppState& state);
void previous(AppState& state);
/// The slide as prepared, after that many of its cues, with nothing moving. Both numbers are clamped.
void go_to(AppState& state, int slide, int cues);
/// To the deck's first place on that step; failing that, to the step itself.
void jump(AppState& state, int step);
/// Undoes what was tried since the last click.
void restore(AppState& state);

/// Shows a saved scene.
void show(AppState& state, const Scene& scene);
/// Keeps the place within the new deck, which may be null.
void replace_deck(AppState& state, std::shared_ptr<const Deck> deck);
/// Brings the current slide back, if it has no model.
void cover_with_slide(AppState& state);
/// Moves a scripted change of gains on.
void advance_gains(AppState& state, float seconds);

/// Whether the notes window is to be open.
bool shows_notes(const AppState& state);
/// Null without a deck, or in an empty one.
const Slide* current_slide(const AppState& state);
/// Null unless a slide without a model is on screen.
const PlainSlide* plain_slide(const AppState& state);

// What a lecturer does in the room beside clicking on: marking the screen, and picking a scene.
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
