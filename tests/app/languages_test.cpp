#include "app/drawing/line_breaks.hpp"
#include "app/formats/lesson_folder.hpp"
#include "app/formats/saved_session.hpp"
#include "app/formats/scene_link.hpp"
#include "app/state/guide.hpp"
#include "tests/app/layout_sweep.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("languages");

TEST_CASE("each translation has every entry but the Lab's, made from today's English") {
  const Words english;
  for (const std::string_view language : std::span(kLanguages).subspan(1)) {
    // This checks the values, the markup and the terms.
    const Words folder = read_lesson_folder(fs::path(LLMX_SOURCE_DIR) / "assets/lesson" / language);
    const Words shown = english.translated(language);
    for (const auto& [key, text] : english.entries) {
      if (key.starts_with("lab.") || key.starts_with("experiments.")) continue;
      const auto entry = folder.reworded.find(key);
      CHECK_MESSAGE(
          (entry != folder.reworded.end() && shown.entries.at(key) == entry->second),
          fmt::format("{} of {} is missing or outdated. Translate it, and mark it {}", key, language, mark_of(text)));
    }
    for (const Example& example : kSandboxExamples) CHECK_MESSAGE(!shown.gloss(example.text).empty(), example.text);

    const AppState state = first_state();
    for (const Page& stop : state.lesson->course(kCourses.front()))
      CHECK_MESSAGE(!shown.gloss(stop.inputs.input.text).empty(), stop.inputs.input.text);
  }
}

TEST_CASE_FIXTURE(Machine, "English stands in for what is missing or outdated, and a lecturer's entries stay") {
  write_atomically(folder / "window.txt", "menu: More\n");
  const std::string file =
      fmt::format("file {}: Archivo\nundo #0000: Antiguo\nmenu {}: Menú\n", mark_of("File"), mark_of("Menu"));
  const Words say = read_lesson_folder(folder.path()).translated("es", {{"window.txt", file}});
  CHECK(say("window.file") == "Archivo");
  CHECK(say("window.undo") == "Undo");
  CHECK(say("window.redo") == "Redo");
  CHECK(say("window.menu") == "More");
  CHECK(say.translated("en")("window.file") == "File");
  CHECK(say.translated("en")("window.menu") == "More");
}

TEST_CASE("the system's first language that there is a translation for is chosen") {
  CHECK(choose_language({"es_MX.UTF-8"}) == "es");
  CHECK(choose_language({"de-DE", "zh-CN", "en"}) == "zh");
  CHECK(choose_language({"en-GB", "es"}) == "en");
  CHECK(choose_language({"zh-Hans-HK"}) == "zh");
  for (const char* other : {"zh-TW", "zh-Hant", "zh_HK.UTF-8", "est", "C.UTF-8", ""})
    CHECK(choose_language({other}) == "en");
}

TEST_CASE_FIXTURE(Harness, "the menu overrides the system, and is kept and linked") {
  const std::string site = "https://example.org/nlp/";
  perform(assign(&WindowState::system_language, "es"));
  CHECK(state().words()("path.tab") == "Aprender");
  CHECK(link_to(state(), results(), site, false).starts_with(site + "#"));
  perform(assign(&Settings::language, "zh"));
  CHECK(state().words()("path.tab") == "学习");
  CHECK(link_to(state(), results(), site, false).starts_with(site + "?language=zh#"));
  CHECK(link_to(state(), results(), site, true).starts_with("<iframe src=\"" + site + "?embed&amp;language=zh#"));

  SavedSession(folder / "state.json").keep(state());
  AppState later = first_state();
  SavedSession(folder / "state.json").restore(later, true);
  CHECK(later.settings.language == "zh");
}

TEST_CASE("a line of Chinese ends between any two characters, but for punctuation") {
  std::vector<std::string_view> words;
  for (std::string_view rest = "它读“the cat”，（见下）。Q和K 相乘"; !rest.empty();
       rest.remove_prefix(words.back().size()))
    words.push_back(rest.substr(0, first_word(rest)));
  CHECK(fmt::to_string(fmt::join(words, "|")) == "它|读|“the |cat”，|（见|下）。|Q|和|K |相|乘");
}

TEST_CASE_FIXTURE(Sweep, "nothing is cut off in a translation, on a phone or a laptop") {
  const auto in_each_language = [&](const std::function<void(const std::string&)>& check) {
    for (const std::string_view language : std::span(kLanguages).subspan(1)) {
      perform(assign(&Settings::language, std::string(language)));
      check(std::string(language));
    }
  };
  share_real_models();
  sizes = {{390, 844}, {1366, 768}};
  for (const Page& stop : lesson().stops()) {
    perform([&](AppState& edited) { guide::open(edited, stop.id); });
    session.advance(10);
    in_each_language([&](const std::string& language) { check_screen(fmt::format("{}, {}", language, stop.id)); });
    if (!stop.question) continue;
    perform([](AppState& edited) { guide::answer(edited, 1); });
    in_each_language(
        [&](const std::string& language) { check_screen(fmt::format("{}, {} answered", language, stop.id)); });
  }
  perform(guide::leave);
  sizes = {{390, 844}, {1280, 720}};
  in_each_language([&](const std::string& language) {
    check_every_beat(language);
    seek(lesson().end_of("project"));
    for (const Action& open : {assign(&View::help, true), assign(&FileUiState::shows_export, true),
                               assign(&View::inspected, {{{Tensor::attn_out}, 3, 5}})}) {
      perform(open);
      check_screen(language + ", a panel");
      perform(
          [](AppState& edited) { std::tie(edited.scene.view, edited.window.files) = std::tuple<View, FileUiState>(); });
    }
  });
  finish();
}

TEST_SUITE_END();
