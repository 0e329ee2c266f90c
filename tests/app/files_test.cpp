#include "app/formats/lesson_folder.hpp"
#include "app/formats/saved_session.hpp"
#include "core/base/json.hpp"
#include "tests/app/harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(Machine, "a teacher's files replace single entries, however they were saved") {
  write_atomically(
      folder / "step5.txt",
      "# Deutsch\r\nbeat1.title: Wozu ${h} K\xF6pfe?\r\n\r\nwhy:\r\n\t- eins\r\n\t  zwei\r\n\t- *drei*\r\n");
  const Words say = read_lesson_folder(folder.path(), "windows-1252");
  CHECK(say("step5.heads.title", {{"h", "*4"}}) == "Wozu \\*4 Köpfe?");
  CHECK(say("step5.why") == "- eins zwei\n- *drei*");
  CHECK(say("step1.tab") == Words()("step1.tab"));
  CHECK_NOTHROW(read_lesson_folder(fs::path(LLMX_SOURCE_DIR) / "assets/lesson"));
}

TEST_CASE_FIXTURE(Machine, "a mistake in a lesson file is reported with its line") {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"tab: a\nno colon here\n", "line 2: expected"},
      {"\n\nbeat9.text: a\n", "line 3: there is no entry"},
      {"tab: a\ntab: b\n", "line 2: \"tab\" is given twice"},
      {"why: a\n  b ${heads_}\n", "line 2: ${heads_} is not a value"},
      {"tab: a\nwhy: *bold\n", "line 2: this entry has a * that is never closed"},
      {"why: a\n\n  [b](nothing)\n", "line 3: terms.txt has no term"},
      {"why:\n", "line 1: an entry needs"}};
  for (const auto& [contents, message] : cases) {
    write_atomically(folder / "step5.txt", contents);
    CHECK_HAS(error_of([&] { return read_lesson_folder(folder.path()); }), std::string("step5.txt, ") + message);
  }
  fs::rename(folder / "step5.txt", folder / "step9.txt");
  CHECK_REFUSED(return read_lesson_folder(folder.path()), "not a lesson file");
  CHECK_REFUSED(return read_lesson_folder(folder / "absent"), "does not exist");
}

TEST_CASE_FIXTURE(Machine, "a damaged lesson file loads or gives an Error") {
  const std::string clean = read_bytes(fs::path(LLMX_SOURCE_DIR) / "assets/lesson/step4.txt");
  Random random(14);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    write_atomically(folder / "step4.txt", damage(clean, random, clean.size()), Durability::process);
    refused += static_cast<int>(!error_of([&] { return read_lesson_folder(folder.path()); }).empty());
  }
  CHECK(refused > 20);
}

TEST_CASE_FIXTURE(Machine, "a bookmark in format version 1 opens whole, and is written in the newest format") {
  fs::copy(fixture("state-v1.json"), folder / "state.json");
  AppState state = first_state();
  SavedSession saved_session(folder / "state.json");
  saved_session.restore(state, true);
  CHECK(state.scene.moment == state.lesson->end_of("views"));
  CHECK(state.scene.inputs.model.recipe == sandbox::Recipe{3, 48, 20, 2, true, 7, 400, 4});
  CHECK(state.scene.inputs.input.text == "Omar saw the café");
  CHECK(state.scene.inputs.interventions.gain({1, 2}) == 0.25F);
  CHECK(state.scene.inputs.interventions.switches == Switches{.mask = false, .activation = Activation::relu});
  CHECK(state.settings == Settings{1.5F, true});
  saved_session.keep(state);
  CHECK(read_json_file(folder / "state.json")["format_version"] == 3);
  AppState again = first_state();
  saved_session.restore(again, true);
  CHECK((again.scene == state.scene && again.settings == state.settings));

  AppState told_where = first_state();
  saved_session.restore(told_where, false);
  CHECK((told_where.scene.moment == Moment() && told_where.settings == state.settings));
}

TEST_CASE_FIXTURE(Machine, "a bookmark that cannot be read is never overwritten") {
  const auto visit = [&](const std::string& contents) {
    write_atomically(folder / "state.json", contents);
    AppState state = first_state();
    SavedSession saved_session(folder / "state.json");
    saved_session.restore(state, true);
    saved_session.keep(state);
    return state.window.notice.value_or(Notice()).text;
  };
  CHECK_HAS(visit(R"({"format_version": 4})"), "newer");
  CHECK(read_bytes(folder / "state.json") == R"({"format_version": 4})");
  CHECK_HAS(visit("{broken"), "put aside");
  CHECK(read_bytes(folder / "state.json.damaged") == "{broken");
}

TEST_SUITE_END();
