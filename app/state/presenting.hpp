#pragma once

#include "app/state/deck.hpp"

namespace llmx::lectures {

// Moving through a deck or, without one, through the lesson.

void start(Scene& scene);
void stop(Scene& scene);

/// One press of the clicker, forwards or back.
void next(Scene& scene);
void previous(Scene& scene);
/// The slide as prepared, after that many of its cues, with nothing moving. Both numbers are clamped.
void go_to(Scene& scene, int slide, int cues);
/// To the deck's first place on that step; failing that, to the step itself.
void jump(Scene& scene, int step);
/// Undoes what was tried since the last click.
void restore(Scene& scene);

/// Shows a saved scene.
void show(Scene& scene, const Still& still);
/// Keeps the place within the new deck, which may be null.
void replace_deck(Scene& scene, std::shared_ptr<const Deck> deck);
/// Moves a scripted change of gains on.
void glide(Scene& scene, float seconds);

/// Null without a deck, or in an empty one.
const Slide* current_slide(const Scene& scene);

}  // namespace llmx::lectures
