// Changes to a deck outlive a second window, a crash and closing.
#include "app/formats/scene_file.hpp"
#include "tests/app/file_harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("drafts");

namespace {

struct TwoWindows {
  TwoWindows() {
    first.add_slide("Shared");
    first.use_file(FileRequest::Kind::save_deck, deck.string());
    second.use_file(FileRequest::Kind::open, deck.string());
  }
  std::string last_title(const fs::path& path) const {
    return read_scene_file(path.string(), first.lesson()).deck.slides.back().title;
  }

  TemporaryFolder home;
  fs::path deck = home / "deck.json";
  FileHarness first{home.path()}, second{home.path()};
  Offscreen screen{1280, 720, 1};
};

}  // namespace

TEST_CASE_FIXTURE(TwoWindows, "the second window to save a deck asks before it erases what the first saved") {
  first.add_slide("First");
  second.add_slide("Second");
  first.use_file(FileRequest::Kind::save_deck, deck.string());
  first.use_file(FileRequest::Kind::save_deck, deck.string());
  CHECK_FALSE(first.state().window.files.confirmation);
  second.use_file(FileRequest::Kind::save_deck, deck.string());
  REQUIRE(second.state().window.files.confirmation);
  CHECK(last_title(deck) == "First");
  CHECK(last_title(second.state().deck.kept_in) == "Second");

  second.work(click(second.draw(screen), "confirm/replace"));
  CHECK(last_title(deck) == "Second");
  CHECK_FALSE(second.state().deck.has_unsaved_changes());
}

TEST_CASE_FIXTURE(TwoWindows, "opening a file offers its newer draft, which two windows can then change apart") {
  first.add_slide("Unsaved");
  second.use_file(FileRequest::Kind::open, deck.string());
  CHECK_HAS(second.notice(), "has a draft");
  second.work(click(second.draw(screen), "banner/draft"));
  REQUIRE(second.state().deck.current->slides.size() == 2);

  second.work(
      [](AppState& edited) { decks::edit_slide(edited, [](Slide& slide) { slide.notes = "from the second"; }); });
  first.add_slide("First");
  CHECK(last_title(first.state().deck.kept_in) == "First");
  CHECK_HAS(read_bytes(second.state().deck.kept_in), "from the second");
}

TEST_CASE_FIXTURE(TwoWindows, "a draft of a deck that was saved elsewhere meanwhile does not replace it unasked") {
  first.add_slide("Draft");
  const std::string draft = first.state().deck.kept_in;
  second.add_slide("Saved");
  second.use_file(FileRequest::Kind::save_deck, deck.string());
  FileHarness next_day(home.path());
  next_day.use_file(FileRequest::Kind::open, draft);
  next_day.use_file(FileRequest::Kind::save_deck, deck.string());
  CHECK(next_day.state().window.files.confirmation);
  CHECK(last_title(deck) == "Saved");
}

TEST_CASE("closing asks only about changes that have no draft") {
  const TemporaryFolder home;
  write_atomically(home / "file", "");
  Offscreen screen(1280, 720, 1);
  for (const bool can_keep_drafts : {true, false}) {
    FileHarness harness(can_keep_drafts ? home.path() : home / "file");
    harness.add_slide("One");
    harness.files.ask_to_quit();
    harness.work();
    CHECK(harness.files.has_quit() == can_keep_drafts);
    if (can_keep_drafts) continue;
    harness.work(click(harness.draw(screen), "confirm/discard"));
    CHECK(harness.files.has_quit());
  }
}

TEST_SUITE_END();
