#include "app/state/deck_editing.hpp"

#include <fmt/format.h>
#include "app/state/presenting.hpp"

namespace llmx::decks {

void begin(Scene& scene) {
  close(scene);
  scene.lecture.deck = scene.lecture.saved = std::make_shared<const Deck>(Deck{"New deck", {}, "", scene.luggage});
  scene.lecture.shows_panel = true;
}

void close(Scene& scene) {
  if (scene.lecture.has_unsaved_changes() && !scene.lecture.lacks_draft)
    scene.notice = {"The deck that was open is not saved. It stays in the File menu."};
  scene.lecture = {.presenting = scene.lecture.presenting, .clock_starts = scene.lecture.clock_starts};
}

void leave_safely(Scene& scene, const std::function<void(Scene&)>& leave) {
  if (!scene.lecture.has_unsaved_changes() || !scene.lecture.lacks_draft) {
    leave(scene);
    return;
  }
  const auto save = [path = scene.lecture.deck->path](Scene& edited) {
    edited.paperwork.errand = {Errand::Kind::save_deck, path};
  };
  lectures::stop(scene);
  scene.paperwork.confirmation = std::make_shared<const Confirmation>(
      Confirmation{"Save the deck first?",
                   "Its changes are not saved, and no draft of them could be kept. They are lost if it is closed now.",
                   {{"save", "Save the deck", save}, {"discard", "Close without saving", leave}}});
}

void edit(Scene& scene, const std::function<void(Deck&)>& change) {
  if (!scene.lecture.deck) return;
  Deck deck = *scene.lecture.deck;
  change(deck);
  lectures::replace_deck(scene, std::make_shared<const Deck>(std::move(deck)));
}

void edit_slide(Scene& scene, const std::function<void(Slide&)>& change) {
  if (lectures::current_slide(scene) != nullptr)
    edit(scene, [&](Deck& deck) { change(deck.slides[scene.lecture.slide]); });
}

void add_slide(Scene& scene, const Still& still, const std::string& title) {
  if (!scene.lecture.deck) begin(scene);
  if (scene.lecture.deck->slides.size() == kMostSlides) {
    scene.notice = {fmt::format("A deck holds at most {} scenes. Start another one.", kMostSlides), true};
    return;
  }
  const int at = scene.lecture.deck->slides.empty() ? 0 : scene.lecture.slide + 1;
  edit(scene, [&](Deck& deck) { deck.slides.insert(deck.slides.begin() + at, {title, "", "", still, {}}); });
  lectures::go_to(scene, at, 0);
}

void remove_slide(Scene& scene) {
  if (lectures::current_slide(scene) == nullptr) return;
  edit(scene, [&](Deck& deck) { deck.slides.erase(deck.slides.begin() + scene.lecture.slide); });
  lectures::go_to(scene, scene.lecture.slide, 0);
  scene.notice = {"The scene is removed from the deck.", false, true};
}

void move_slide(Scene& scene, int direction) {
  int& at = scene.lecture.slide;
  if (!scene.lecture.deck || at + direction < 0 || at + direction >= std::ssize(scene.lecture.deck->slides)) return;
  edit(scene, [&](Deck& deck) {
    std::swap(deck.slides[at], deck.slides[at + direction]);
    at += direction;
  });
}

void add_cue(Scene& scene, const Cue& cue) {
  const Slide* slide = lectures::current_slide(scene);
  if (slide == nullptr) return;
  if (slide->script.size() == kMostCues) {
    scene.notice = {fmt::format("A scene holds at most {} clicks. Add another scene.", kMostCues), true};
    return;
  }
  edit_slide(scene, [&](Slide& edited) { edited.script.insert(edited.script.begin() + scene.lecture.cues, cue); });
  lectures::go_to(scene, scene.lecture.slide, scene.lecture.cues + 1);
}

void remove_cue(Scene& scene) {
  const int at = scene.lecture.cues - 1;
  if (at < 0) return;
  edit_slide(scene, [&](Slide& slide) { slide.script.erase(slide.script.begin() + at); });
  lectures::go_to(scene, scene.lecture.slide, at);
}

void set_caption(Scene& scene, const std::string& caption) {
  const int cues = scene.lecture.cues;
  edit_slide(scene, [&](Slide& slide) { (cues > 0 ? slide.script[cues - 1].caption : slide.caption) = caption; });
  scene.lecture.caption = caption;
}

Still prepared_state(const Scene& scene) {
  Scene prepared = scene;
  lectures::go_to(prepared, scene.lecture.slide, scene.lecture.cues);
  return std::move(static_cast<Still&>(prepared));
}

}  // namespace llmx::decks
