#include "app/state/deck_editing.hpp"

#include "app/state/navigation.hpp"
#include "app/state/presenting.hpp"
#include "core/base/error.hpp"

namespace llmx::decks {
namespace {

bool may_hold(AppState& state, const std::vector<Slide>& slides, const std::string& picture) {
  const std::string error = error_of([&] { check_pictures(slides, picture); });
  state.show_error(error);
  return error.empty();
}

/// After the current one.
void insert_slide(AppState& state, const Slide& slide) {
  if (state.deck.is_published) return;
  if (!state.deck.current) begin(state);
  std::vector<Slide> slides = state.deck.current->slides;
  if (slides.size() == kMostSlides) {
    state.complain("messages.deck_holds_most", {{"most", kMostSlides}});
    return;
  }
  const int at = slides.empty() ? 0 : state.deck.slide + 1;
  slides.insert(slides.begin() + at, slide);
  if (slide.plain && slide.plain->picture && !may_hold(state, slides, slide.plain->picture->name)) return;
  edit(state, [&](Deck& deck) { deck.slides = std::move(slides); });
  presenting::go_to(state, at, 0);
}

}  // namespace

void begin(AppState& state) {
  close(state);
  state.deck.current = state.deck.saved =
      share(Deck{state.words().plain("messages.new_deck"), {}, "", state.work.bundle});
  state.deck.shows_panel = true;
}

void close(AppState& state) {
  if (state.deck.has_unsaved_changes() && !state.deck.lacks_draft) state.notify("messages.deck_open_not");
  const bool presents = state.presentation.is_on && !state.deck.is_published;
  state.deck = {};
  if (state.scene.shows_slide()) close_screen(state);
  state.presentation = {.is_on = presents, .clock_starts = state.presentation.clock_starts};
  state.playback.gain_transition.reset();
}

void toggle_panel(AppState& state) {
  state.deck.shows_panel = !state.deck.shows_panel;
  if (state.deck.shows_panel) return presenting::cover_with_slide(state);
  if (state.scene.shows_slide()) close_screen(state);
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
  state.ask("messages.save_deck_first", state.words().plain("messages.changes_not_saved"),
            {{"save", "messages.save_the_deck", save}, {"discard", "messages.close_without_saving", leave}});
}

void edit(AppState& state, const std::function<void(Deck&)>& change) {
  if (!state.deck.current || state.deck.is_published) return;
  Deck deck = *state.deck.current;
  change(deck);
  presenting::replace_deck(state, share(std::move(deck)));
}

void edit_slide(AppState& state, const std::function<void(Slide&)>& change) {
  if (presenting::current_slide(state) != nullptr)
    edit(state, [&](Deck& deck) { change(deck.slides[state.deck.slide]); });
}

void add_slide(AppState& state, const Scene& scene, const std::string& title) {
  insert_slide(state, {.title = title, .scene = scene});
}

void add_plain_slide(AppState& state, PlainSlide::Kind kind) {
  if (!state.deck.current) begin(state);
  std::string title = state.deck.current->title;
  if (kind != PlainSlide::Kind::title)
    title = state.words().plain(kind == PlainSlide::Kind::section ? "messages.new_section" : "messages.new_slide");
  insert_slide(state, {.title = title, .plain = PlainSlide{kind}});
  state.window.editing = "deck/title";
}

void add_picture(AppState& state, const std::shared_ptr<const PictureFile>& picture) {
  insert_slide(state, {.plain = PlainSlide{PlainSlide::Kind::picture, "", picture}});
  state.deck.shows_panel = !state.deck.is_published;
}

void replace_picture(AppState& state, const std::shared_ptr<const PictureFile>& picture) {
  const PlainSlide* shown = presenting::plain_slide(state);
  if (shown == nullptr || !shown->picture) return add_picture(state, picture);
  std::vector<Slide> slides = state.deck.current->slides;
  slides[state.deck.slide].plain = {shown->kind, shown->text, picture};
  if (may_hold(state, slides, picture->name)) edit(state, [&](Deck& deck) { deck.slides = std::move(slides); });
}

void duplicate_slide(AppState& state) {
  if (const Slide* slide = presenting::current_slide(state)) insert_slide(state, Slide(*slide));
}

void set_hides_prediction(AppState& state, bool hides) {
  const Cue reveal{.quiz = Quiz::revealed};
  edit_slide(state, [&](Slide& slide) {
    slide.hides_prediction = hides;
    const bool has_reveal = contains(slide.script, Quiz::revealed, &Cue::quiz);
    if (hides && !has_reveal && slide.script.size() < kMostCues) slide.script.push_back(reveal);
    // With no question left, that click would answer the step's own.
    if (!hides && !contains(slide.script, Quiz::asked, &Cue::quiz)) {
      std::erase(slide.script, reveal);
      for (Cue& cue : slide.script) cue.quiz = Quiz::none;
    }
  });
  // What has been tried on screen stays there, to become a click or to update the scene with.
  if (state.deck.cues > 0) return presenting::go_to(state, state.deck.slide, 0);
  state.presentation.opens_hidden = hides;
}

void remove_slide(AppState& state) {
  if (presenting::current_slide(state) == nullptr) return;
  edit(state, [&](Deck& deck) { deck.slides.erase(deck.slides.begin() + state.deck.slide); });
  presenting::go_to(state, state.deck.slide, 0);
  state.notify("messages.scene_removed_from").offers_undo = true;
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
    state.complain("messages.scene_holds_most", {{"most", kMostCues}});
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

void set_choices(AppState& state, const Choices& choices) {
  const int cues = state.deck.cues;
  edit_slide(state, [&](Slide& slide) { (cues > 0 ? slide.script[cues - 1].choices : slide.choices) = choices; });
  state.presentation.choices = choices;
}

Scene prepared_state(const AppState& state) {
  AppState prepared = state;
  presenting::go_to(prepared, state.deck.slide, state.deck.cues);
  return std::move(prepared.scene);
}

}  // namespace llmx::decks
