#pragma once

#include <functional>
#include "app/state/deck.hpp"

namespace llmx::decks {

// A deck never changes: each edit makes a new one, so that undo brings the old one back.

void begin(Scene& scene);
void close(Scene& scene);
/// Does `leave`, which ends the work on the open deck. If that would lose changes, it asks first.
void leave_safely(Scene& scene, const std::function<void(Scene&)>& leave);

void edit(Scene& scene, const std::function<void(Deck&)>& change);
/// Edits the current slide.
void edit_slide(Scene& scene, const std::function<void(Slide&)>& change);

/// After the current one.
void add_slide(Scene& scene, const Still& still, const std::string& title);
void remove_slide(Scene& scene);
void move_slide(Scene& scene, int direction);

/// After the cues done so far.
void add_cue(Scene& scene, const Cue& cue);
/// The last one done.
void remove_cue(Scene& scene);
/// The caption of the last cue done, or else the slide's.
void set_caption(Scene& scene, const std::string& caption);

/// The current place as prepared, whatever has been tried since.
Still prepared_state(const Scene& scene);

}  // namespace llmx::decks
