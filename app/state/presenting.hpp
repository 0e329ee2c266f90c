#pragma once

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

}  // namespace llmx::presenting
