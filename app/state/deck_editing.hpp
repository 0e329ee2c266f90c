#pragma once

#include <functional>
#include "app/state/deck.hpp"

namespace llmx::decks {

// A deck never changes: each edit makes a new one, so that undo brings the old one back.

void begin(AppState& state);
void close(AppState& state);
/// Without the panel, the model shows in place of any slide that has none.
void toggle_panel(AppState& state);
/// Does `leave`, which ends the work on the open deck. If that would lose changes, it asks first.
void leave_safely(AppState& state, const std::function<void(AppState&)>& leave);

void edit(AppState& state, const std::function<void(Deck&)>& change);
/// Edits the current slide.
void edit_slide(AppState& state, const std::function<void(Slide&)>& change);

/// After the current one.
void add_slide(AppState& state, const Scene& scene, const std::string& title);
void add_plain_slide(AppState& state, PlainSlide::Kind kind);
void add_picture(AppState& state, const std::shared_ptr<const PictureFile>& picture);
/// Of the current slide. If that has none by now, it gets a new slide.
void replace_picture(AppState& state, const std::shared_ptr<const PictureFile>& picture);
void duplicate_slide(AppState& state);
void remove_slide(AppState& state);
void move_slide(AppState& state, int direction);

/// A scene that opens hidden gets a click that reveals it, unless it has one.
void set_hides_prediction(AppState& state, bool hides);

/// After the cues done so far.
void add_cue(AppState& state, const Cue& cue);
/// The last one done.
void remove_cue(AppState& state);
/// The caption of the last cue done, or else the slide's.
void set_caption(AppState& state, const std::string& caption);
void set_choices(AppState& state, const Choices& choices);

/// The current place as prepared, whatever has been tried since.
Scene prepared_state(const AppState& state);

}  // namespace llmx::decks
