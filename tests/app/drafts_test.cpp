// Changes to a deck outlive a second window, a crash and closing.
#include "app/state/files/scene_file.hpp"
#include "tests/app/office.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("drafts");

namespace {

struct TwoWindows {
  TwoWindows() {
    first.add_slide("Shared");
    first.run_errand(Errand::Kind::save_deck, deck);
    second.run_errand(Errand::Kind::open, deck);
  }
  std::string last_title(const fs::path& path) const { return read_scene_file(path).deck.slides.back().title; }

  TemporaryFolder home;
  fs::path deck = home / "deck.json";
  Office first{home / "drafts"}, second{home / "drafts"};
  Offscreen screen{1280, 720, 1};
};

}  // namespace

TEST_CASE_FIXTURE(TwoWindows, "the second window to save a deck asks before it erases what the first saved") {
  first.add_slide("First");
  second.add_slide("Second");
  first.run_errand(Errand::Kind::save_deck, deck);
  first.run_errand(Errand::Kind::save_deck, deck);
  CHECK_FALSE(first.scene().paperwork.confirmation);
  second.run_errand(Errand::Kind::save_deck, deck);
  REQUIRE(second.scene().paperwork.confirmation);
  CHECK(last_title(deck) == "First");
  CHECK(last_title(second.scene().lecture.kept_in) == "Second");

  second.work(click(second.draw(screen), "confirm/replace"));
  CHECK(last_title(deck) == "Second");
  CHECK_FALSE(second.scene().lecture.has_unsaved_changes());
}

TEST_CASE_FIXTURE(TwoWindows, "opening a file offers its newer draft, which two windows can then change apart") {
  first.add_slide("Unsaved");
  second.run_errand(Errand::Kind::open, deck);
  CHECK_HAS(second.notice(), "has a draft");
  second.work(click(second.draw(screen), "banner/draft"));
  REQUIRE(second.scene().lecture.deck->slides.size() == 2);

  second.work([](Scene& edited) { decks::edit_slide(edited, [](Slide& slide) { slide.notes = "from the second"; }); });
  first.add_slide("First");
  CHECK(last_title(first.scene().lecture.kept_in) == "First");
  CHECK_HAS(read_bytes(second.scene().lecture.kept_in), "from the second");
}

TEST_CASE_FIXTURE(TwoWindows, "a draft of a deck that was saved elsewhere meanwhile does not replace it unasked") {
  first.add_slide("Draft");
  const std::string draft = first.scene().lecture.kept_in;
  second.add_slide("Saved");
  second.run_errand(Errand::Kind::save_deck, deck);
  Office next_day(home / "drafts");
  next_day.run_errand(Errand::Kind::open, draft);
  next_day.run_errand(Errand::Kind::save_deck, deck);
  CHECK(next_day.scene().paperwork.confirmation);
  CHECK(last_title(deck) == "Saved");
}

TEST_CASE("closing asks only about changes that have no draft") {
  const TemporaryFolder home;
  write_atomically(home / "file", "");
  Offscreen screen(1280, 720, 1);
  for (const bool can_keep_drafts : {true, false}) {
    Office office(home / (can_keep_drafts ? "drafts" : "file/drafts"));
    office.add_slide("One");
    office.desk.ask_to_quit();
    office.work();
    CHECK(office.scene().paperwork.quits == can_keep_drafts);
    if (can_keep_drafts) continue;
    office.work(click(office.draw(screen), "confirm/discard"));
    CHECK(office.scene().paperwork.quits);
  }
}

TEST_SUITE_END();
