// What a class gets: a copy of the deck, a published deck, and a link.
#include "app/commands/commands.hpp"
#include "app/formats/scene_file.hpp"
#include "app/formats/scene_json.hpp"
#include "app/formats/scene_link.hpp"
#include "app/state/presenting.hpp"
#include "core/base/system.hpp"
#include "tests/app/file_harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("students");

namespace {

struct Visitor : ScreenUser {
  using ScreenUser::ScreenUser;

  /// As ?deck= does.
  void visit(const std::string& deck) {
    work([&](AppState& edited) { adopt_from_link(edited, read_scene_file(deck, lesson())); });
  }
  void follow(const std::string& link) {
    work([&](AppState& edited) { adopt_from_link(edited, read_link(link.substr(link.find('#') + 1), lesson())); });
  }
  void go_to(int slide, int cues) {
    work([=](AppState& edited) { presenting::go_to(edited, slide, cues); });
  }
  std::string copy_link() {
    work([](AppState& edited) { edited.settings.site = "https://example.org/"; });
    work(command_named("copy_link").action);
    return state().window.to_copy.value_or("");
  }
  /// All the words that a room sees of each scene.
  std::vector<std::string> presented(const std::string& deck) {
    use_file(FileRequest::Kind::open, deck);
    work(presenting::start);
    std::vector<std::string> screens;
    for (int slide = 0; slide < std::ssize(state().deck.current->slides); ++slide) {
      go_to(slide, kMostCues);
      screens.push_back(text(""));
    }
    work(presenting::stop);
    return screens;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Visitor, "the students' copy shows the same, and holds nothing else") {
  const fs::path model = folder / "SECRET-folder/tiny";
  make_folders(model.parent_path());
  fs::copy(fixture("gpt2-tiny"), model);
  const auto use_prompts = [&](const std::string& csv) { work(lab_actions::paste_prompts(results().prompts, csv)); };
  open_model(model.string());
  open_page("circuit");
  use_prompts("prompt,answer,wrong,corrupted\nSECRET a,b,c,SECRET d\n");
  press("lab/run");
  REQUIRE(state().scene.lab.shown_run("circuit"));
  const lab::PromptsPtr hidden = results().prompts;
  use_prompts("prompt,answer,remark\nthe cat,a,SECRET remark\n");
  sweep();
  work([&](AppState& edited) {
    edited.scene.inputs.prompts = edited.scene.lab.setup.reference = hidden;
    edited.scene.lab.compared = edited.scene.lab.shown_run("circuit");
    edited.scene.answers[3] = {0, {"SECRET text"}, {}};
  });
  add_slide("A sweep");
  PictureFile picture = *read_picture(fixture("pictures/palette.png"));
  picture.name = "SECRET name";
  work([&](AppState& edited) {
    decks::edit_slide(edited, [](Slide& slide) { slide.notes = "SECRET notes"; });
    decks::add_picture(edited, std::make_shared<const PictureFile>(picture));
  });
  const std::string own = (folder / "talk.json").string(), copy = (folder / "site/talk.json").string();
  use_file(FileRequest::Kind::save_deck, own);
  const std::string whole = read_bytes(own);
  CHECK(whole.find(folder.path().string()) == std::string::npos);

  use_file(FileRequest::Kind::save_for_students, own);
  CHECK_HAS(notice(), "would lose its notes");
  CHECK(read_bytes(own) == whole);
  make_folders(folder / "site/models");
  use_file(FileRequest::Kind::save_for_students, copy);
  CHECK_HAS(notice(), (folder / "site" / "models" / "tiny").string());
  CHECK(state().deck.current->path == own);
  CHECK(read_bytes(copy).find("SECRET") == std::string::npos);

  fs::copy(model, folder / "site/models/tiny");
  CHECK(presented(copy) == presented(own));
}

TEST_CASE_FIXTURE(Visitor, "the copy of a draft does not name its deck, and carries a sandbox that lay elsewhere") {
  open_model(fixture("sandbox-v1").string());
  add_slide("One");
  use_file(FileRequest::Kind::save_deck, (folder / "SECRET.json").string());
  add_slide("Two");
  use_file(FileRequest::Kind::open, std::string(state().deck.kept_in));
  const Matrix logits = run().trace.logits;
  use_file(FileRequest::Kind::save_for_students, (folder / "class.json").string());
  for (const std::string& part : {std::string("SECRET"), std::string("fixtures"), std::string("draft_")})
    CHECK(read_bytes(folder / "class.json").find(part) == std::string::npos);
  Visitor student;
  student.visit((folder / "class.json").string());
  CHECK(student.run().model->name == (folder / "models" / "sandbox-v1").string());
  CHECK(largest_difference(student.run().trace.logits, logits) == 0);
}

TEST_CASE_FIXTURE(Visitor, "no key, button, undo or restart leads from a published deck to its editor or its notes") {
  const auto is_safe = [&](const Visitor& student) {
    const AppState& now = student.state();
    if (!now.deck.current) return true;
    return now.presentation.is_on && !presenting::shows_notes(now) &&
           std::ranges::all_of(now.deck.current->slides, &std::string::empty, &Slide::notes);
  };
  work([](AppState& edited) { edited.window.monitors = {"one", "two"}; });
  visit("attention-10");
  REQUIRE(state().deck.is_published);
  for (const Command& command : active_commands(state(), results())) {
    session.dispatch(command.action);
    CHECK_MESSAGE(is_safe(*this), command.keys.at(0));
  }
  work([](AppState& edited) { edited.presentation.blank = edited.scene.view.help = false; });
  work([](AppState& edited) { decks::add_picture(edited, read_picture(fixture("pictures/palette.png"))); });
  CHECK_FALSE(state().deck.has_unsaved_changes());

  go_to(1, 0);
  CHECK(text("reader/next") == "Show the answer");
  CHECK(text("prediction0/value") == "?");
  press("reader/next");
  CHECK(text("prediction0/value") != "?");
  work(Action::History::undo);
  CHECK((state().deck.current && is_safe(*this)));

  Visitor later({}, next_start());
  later.work();
  CHECK_FALSE(later.state().deck.current);
  later.visit("attention-10");
  CHECK(std::pair(later.state().deck.slide, later.state().deck.cues) == std::pair(1, 1));

  press("reader/close");
  CHECK_FALSE(state().presentation.is_on);
  while (results().can_undo) {
    work(Action::History::undo);
    CHECK_FALSE(state().deck.current);
  }
  CHECK(state().window.files.recent.empty());
  CHECK(state().window.files.drafts.empty());
}

TEST_CASE_FIXTURE(Visitor,
                  "a link keeps a question open until its reader asks, and none leads to a slide without a model") {
  use_file(FileRequest::Kind::open, "attention-10");
  REQUIRE(presenting::plain_slide(state()) != nullptr);
  CHECK(copy_link().empty());
  CHECK_HAS(notice(), "without a model");

  work(decks::begin);
  work([](AppState& edited) { actions::seek(edited, edited.lesson->end_of("project")); });
  add_slide("Questions");
  for (const auto& [hides, question] : {std::pair(true, Cue{.caption = "Guess & vote"}),
                                        {false, Cue{.quiz = Quiz::asked, .caption = "100%?"}},
                                        {false, Cue{.quiz = Quiz::asked}}}) {
    work([&](AppState& edited) {
      decks::edit_slide(edited, [&](Slide& slide) {
        slide.hides_prediction = hides;
        slide.script = {question, {.quiz = Quiz::revealed}};
      });
    });
    go_to(0, 1);
    Visitor student;
    student.follow(copy_link());
    student.press("confirm/open");
    work(presenting::start);
    for (int clicks = 0; clicks < 2; ++clicks) {
      for (const char* id : {"caption", "prediction0"}) CHECK(student.text(id) == text(id));
      work(presenting::next);
      student.work(presenting::next);
    }
    work(presenting::stop);
  }
}

TEST_CASE_FIXTURE(Machine, "a model's folder is written relative to the deck, whether or not it is there") {
  const fs::path talks = folder / "course" / "talks";
  for (const std::string source : {"../model", "./models/ours", "../../other/model", "~/models/ours", "acme/tiny"})
    CHECK(portable_source(resolve_source(source, talks), talks) == source);
  const fs::path home = expand_home("~");
  CHECK(portable_source((home / "models" / "ours").string(), home.root_path() / "elsewhere") == "~/models/ours");
}

TEST_SUITE_END();
