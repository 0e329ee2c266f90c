#include "app/state/deck_editing.hpp"

#include <fmt/format.h>
#include "app/state/presenting.hpp"

namespace llmx::decks {

void begin(AppState& state) {
  close(state);
  state.deck.current = state.deck.saved = std::make_shared<const Deck>(Deck{"New deck", {}, "", state.work.bundle});
  state.deck.shows_panel = true;
}

void close(AppState& state) {
  if (state.deck.has_unsaved_changes() && !state.deck.lacks_draft)
    state.window.notice = {"The deck that was open is not saved. It stays in the File menu."};
  state.deck = {};
  state.presentation = {.is_on = state.presentation.is_on, .clock_starts = state.presentation.clock_starts};
  state.playback.gain_transition.reset();
}

void leave_safely(AppState& state, const std::function<void(AppState&)>& leave) {
  if (!state.deck.has_unsaved_changes() || !state.deck.lacks_draft) {
    leave(state);
    return;
  }
  const auto save = [path = state.deck.current->path](AppState& edited) {
    request_file(edited, {FileRequest::Kind::save_deck, path});
  };
  presenting::stop(state);
  state.window.files.confirmation = std::make_shared<const Confirmation>(
      Confirmation{"Save the deck first?",
                   "Its changes are not saved, and no draft of them could be kept. They are lost if it is closed now.",
                   {{"save", "Save the deck", save}, {"discard", "Close without saving", leave}}});
}

void edit(AppState& state, const std::function<void(Deck&)>& change) {
  if (!state.deck.current) return;
  Deck deck = *state.deck.current;
  change(deck);
  presenting::replace_deck(state, std::make_shared<const Deck>(std::move(deck)));
}

void edit_slide(AppState& state, const std::function<void(Slide&)>& change) {
  if (presenting::current_slide(state) != nullptr)
    edit(state, [&](Deck& deck) { change(deck.slides[state.deck.slide]); });
}

void add_slide(AppState& state, const Scene& scene, const std::string& title) {
  if (!state.deck.current) begin(state);
  if (state.deck.current->slides.size() == kMostSlides) {
    state.window.notice = {fmt::format("A deck holds at most {} scenes. Start another one.", kMostSlides), true};
    return;
  }
  const int at = state.deck.current->slides.empty() ? 0 : state.deck.slide + 1;
  edit(state, [&](Deck& deck) { deck.slides.insert(deck.slides.begin() + at, {title, "", "", scene, {}}); });
  presenting::go_to(state, at, 0);
}

void remove_slide(AppState& state) {
  if (presenting::current_slide(state) == nullptr) return;
  edit(state, [&](Deck& deck) { deck.slides.erase(deck.slides.begin() + state.deck.slide); });
  presenting::go_to(state, state.deck.slide, 0);
  state.window.notice = {"The scene is removed from the deck.", false, true};
}

void move_slide(AppState& state, int direction) {
  int& at = state.deck.slide;
  if (!state.deck.current || at + direction < 0 || at + direction >= std::ssize(state.deck.current->slides)) return;
  edit(state, [&](Deck& deck) {
    std::swap(deck.slides[at], deck.slides[at + direction]);
    at += direction;
  });
}

void add_cue(AppState& state, const Cue& cue) {
  const Slide* slide = presenting::current_slide(state);
  if (slide == nullptr) return;
  if (slide->script.size() == kMostCues) {
    state.window.notice = {fmt::format("A scene holds at most {} clicks. Add another scene.", kMostCues), true};
    return;
  }
  edit_slide(state, [&](Slide& edited) { edited.script.insert(edited.script.begin() + state.deck.cues, cue); });
  presenting::go_to(state, state.deck.slide, state.deck.cues + 1);
}

void remove_cue(AppState& state) {
  const int at = state.deck.cues - 1;
  if (at < 0) return;
  edit_slide(state, [&](Slide& slide) { slide.script.erase(slide.script.begin() + at); });
  presenting::go_to(state, state.deck.slide, at);
}

void set_caption(AppState& state, const std::string& caption) {
  const int cues = state.deck.cues;
  edit_slide(state, [&](Slide& slide) { (cues > 0 ? slide.script[cues - 1].caption : slide.caption) = caption; });
  state.presentation.caption = caption;
}

Scene prepared_state(const AppState& state) {
  AppState prepared = state;
  presenting::go_to(prepared, state.deck.slide, state.deck.cues);
  return std::move(prepared.scene);
}

}  // namespace llmx::decks
