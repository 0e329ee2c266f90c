// The short courses, the page to revise from, and the page on which the sandbox is trained.
#include "app/formats/scene_link.hpp"
#include "app/state/guide.hpp"
#include "app/state/presenting.hpp"
#include "app/views/presenter/presenter.hpp"
#include "core/sandbox/language.hpp"
#include "tests/app/file_harness.hpp"
#include "tests/app/layout_checks.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("courses");

namespace {

struct CourseTaker : ScreenUser {
  void visit(std::string_view id) {
    work(Action(guide::open, id));
    session.advance(10);
  }
  void slide(const std::string& id, float share) {
    const Drawing drawing = draw(screen);
    const Rect track = control(drawing, id).rect;
    work(control(drawing, id).on_drag({{track.x + share * track.w, track.mid_y()}}));
  }
  void type_answer(const std::string& typed) { work(menu("question/type").on_submit(typed)); }
  sandbox::History history() const { return run().model->sandbox.value_or(sandbox::History()); }

  /// A new one each time, so that no cache has its model.
  std::string own_text() const {
    Random random(stable_hash(folder.path().string()));
    std::string text;
    while (text.size() < 6000) text += sandbox::generate_sentence(random, sandbox::Split::training).text() + '\n';
    return text;
  }
};

}  // namespace

TEST_CASE_FIXTURE(CourseTaker, "each course has a puzzle, an exercise, and a real model only at its end") {
  std::set<std::string_view> ids;
  for (const Page& stop : lesson().stops()) CHECK_MESSAGE(ids.insert(stop.id).second, stop.id);
  for (const std::string_view course : std::span(kCourses).subspan(1, 5)) {
    CAPTURE(course);
    const std::span<const Page> stops = lesson().course(course);
    CHECK((stops.size() >= 5 && stops.size() <= 8));
    std::set<bool> are_puzzles;
    for (const Page& stop : stops) {
      CHECK(stop.inputs.model.is_pretrained() == (&stop == &stops.back()));
      if (stop.question) are_puzzles.insert(stop.question->kind == Question::Kind::choice);
    }
    CHECK(are_puzzles.size() == 2);
    visit(stops.back().id);
    CHECK(has_control("guide/download"));
    CHECK(text("lesson/narration").size() > 100);
  }
  // With no network, it says why, and offers the model again.
  press("guide/download");
  CHECK(state().window.notice.value_or(Notice()).is_error);
  CHECK(has_control("guide/download"));
}

TEST_CASE_FIXTURE(CourseTaker, "what the courses say of their pictures is so") {
  visit("step");
  CHECK(text("weights/cell1.3") == "+0.71");
  CHECK(text("prediction3/value") == "63%");  // on paper: the softmax of −0.41, −0.41, −0.41 and 1.22
  slide("dial/rate", 1);
  CHECK(text("weights/cell1.3") == "+2.13");

  visit("feeding");
  CHECK(text("shares/token4") == "100%");
  press("question/choice1");
  session.advance(10);
  CHECK(text("shares/token4") == "12%");

  visit("unfed");
  CHECK(results()[kSkills]->front() > 0.95F);
  slide("gain0.0", 0);
  CHECK(results()[kSkills]->front() < 0.3F);

  visit("unchanged");
  press("question/choice2");
  CHECK(text("keys/token3/change") == "0.000");
  press("switch/mask");
  CHECK(text("keys/token3/change") != "0.000");
  visit("bytes");
  CHECK(text("factor5/value") == "128 KiB");
  slide("dial/real_sets", 1);
  CHECK(text("factor5/value") == "512 KiB");

  visit("distance");
  press("question/choice1");
  for (const float share : {0.0F, 0.4F, 1.0F}) {
    slide("dial/both", share);
    CHECK(text("turning.dot/value") == "2");
  }
  visit("across");
  slide("dial/sentence", 1);
  CHECK(text("written/token") == "le chien noir mange");

  visit("open-turn");
  CHECK(text("written/token") == "gladly ! cows say moo .");
  slide("dial/frame", 0);
  CHECK(text("written/token").empty());
  visit("one-text");
  CHECK(text("written/token") == "gladly ! dogs eat bones .");
  slide("dial/text", 0.5F);
  CHECK(text("written/token") == "gladly ! dogs say woof .");
  visit("manner");
  CHECK(text("written/token") == "moo .");
  const std::string title = text("muted/name"), promised = text("muted/token");
  CHECK_HAS(promised, "gladly");
  slide("gain" + title.substr(title.find_first_of("0123"), 1), 0);
  CHECK(text("written/token") == promised);
}

TEST_CASE_FIXTURE(CourseTaker, "and of the real models") {
  if (!share_real_models()) return;
  visit("learns-real");
  CHECK(text("prediction0/value") == "100%");
  visit("copies-real");
  CHECK(top_word() == "owl");
  visit("turning-real");
  CHECK(text("written/token") == "Le chien blanc voit le chat");
  for (const char* ribbon : {"look1.2", "look2.1", "look5.6"})
    CHECK(contains(draw(screen).elements, ribbon, &Element::id));
  visit("assistant-real");
  CHECK_HAS(text("written/token"), "Paris");
  slide("dial/frame", 0);
  CHECK(text("written/token").empty());
  press("guide/way-out");
  CHECK(state().scene.shows_beat("steering"));
}

TEST_CASE_FIXTURE(CourseTaker, "a clicker asks each question, reveals it, and stops at the course's end") {
  Faults faults;
  for (const std::string_view course : first_few(kCourses, 6)) {
    const std::span<const Page> stops = lesson().course(course);
    choose(menu("present"), plain_text(state().words()(fmt::format("{}.name", course))));
    for (const Page& stop : stops) {
      for (int click = 0; click < (stop.question ? 3 : 1); ++click) {
        REQUIRE(state().scene.stop()->id == stop.id);
        CHECK(guide::is_revealed(state()) == (click == 2));
        session.advance(10);
        const float scale = presenter_scale({1024, 768});
        Offscreen room(1024, 768, scale);
        check_layout(draw(room), room.size(), scale, false, fmt::format("{}, click {}", stop.id, click), faults);
        work(presenting::next);
      }
    }
    CHECK(state().scene.stop()->id == stops.back().id);
    work(presenting::stop);
  }
  CHECK(state().guide.answers.empty());
  CHECK(faults.report() == "");
}

TEST_CASE_FIXTURE(CourseTaker,
                  "the page to revise from marks the answers, is searched, leads to each stop, and is printed") {
  visit("own-bytes");
  type_answer("1,024");
  visit("repeat");
  press("question/choice0");
  visit("own-step");
  type_answer("1,43");
  visit("own-angle");
  press("question/solve");
  CHECK(next_start().guide.seen == state().guide.seen);
  CHECK(next_start().guide.given_up == state().guide.given_up);
  visit("revise");
  CHECK_HAS(text("lesson/answer/own-bytes"), "Right.");
  CHECK_HAS(text("lesson/answer/own-angle"), "shown the solution");
  CHECK_HAS(text("lesson/answer/repeat"), "The answer is");
  CHECK_HAS(text("lesson/answer/own-step"), "Not yet");
  work(assign(&View::search, "ROTARY pos"));
  CHECK_FALSE(has_control("revise/token"));
  press("revise/rope");
  CHECK(state().scene.stop()->id == "distance");

  visit("revise");
  work(assign(&FileUiState::exporting, {.subject = kRevision, .format = "pdf"}));
  use_file(FileRequest::Kind::export_file, (folder / "notes.pdf").string());
  CHECK(read_bytes(folder / "notes.pdf").starts_with("%PDF"));
}

TEST_CASE_FIXTURE(CourseTaker, "a dropped text is learned, stopped, gone on with, and carried by a scene and a deck") {
  seek(lesson().end_of("training"));
  work(control(draw(screen), "training/paste").on_paste("Too little."));
  CHECK_HAS(notice(), "too short");
  write_atomically(folder / "secret name.txt", own_text());
  session.dispatch(Action(request_file, {FileRequest::Kind::open, (folder / "secret name.txt").string()}));
  REQUIRE(eventually([&] {
    files.update();
    session.update();
    return history().recipe.task.is_own() && history().losses.size() >= 3;
  }));
  press("training/act");
  const int stopped_at = state().scene.inputs.model.recipe.until;
  REQUIRE(stopped_at >= 3);
  CHECK(std::ssize(history().losses) == stopped_at);
  CHECK(results()[kSkills]->size() == 1);
  CHECK_HAS(own_text(), run().input.text.substr(0, 30));
  CHECK(sweep()->baseline.size() > 20);
  CHECK_REFUSED(link_to(state().scene, {}, "https://example.org/"), "your own text");

  seek(lesson().end_of("training"));
  use_file(FileRequest::Kind::save_scene, (folder / "scene.json").string());
  add_slide("Mine");
  use_file(FileRequest::Kind::save_for_students, (folder / "students.json").string());
  CHECK(read_bytes(folder / "students.json").find("secret name") == std::string::npos);
  CHECK(read_bytes(folder / "students.json").find("targets") == std::string::npos);
  const Matrix logits = run().trace.logits;
  const sandbox::Recipe stopped = history().recipe;
  press("training/act");
  CHECK(std::ssize(history().losses) == stopped.steps);

  // As on another computer.
  const sandbox::ModelCache cache(LLMX_TEST_CACHE);
  for (const fs::path& kept :
       {fs::path(stopped.key()), fs::path(stopped.whole().key()), fs::path("tasks") / stopped.task.digest})
    fs::remove_all(cache.folder() / kept);
  for (const char* file : {"scene.json", "students.json"}) {
    CourseTaker other;
    other.use_file(FileRequest::Kind::open, (folder / file).string());
    CHECK(largest_difference(other.run().trace.logits, logits) == 0);
    CHECK(other.has_control("dial/frame"));
    other.work(
        [](AppState& edited) { actions::resize(edited, {.heads = 2, .task = edited.scene.inputs.model.recipe.task}); });
    CHECK_HAS(other.notice(), "not on this computer");
  }
}

TEST_SUITE_END();
