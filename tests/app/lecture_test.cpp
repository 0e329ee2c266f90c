#include "app/formats/capture.hpp"
#include "app/formats/saved_session.hpp"
#include "app/formats/scene_file.hpp"
#include "app/state/file_dialog.hpp"
#include "app/state/presenting.hpp"
#include "core/base/json.hpp"
#include "tests/app/file_harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("lecture");

namespace {

/// A machine that has trained nothing, and could keep nothing that it trained.
struct OtherMachine : Machine {
  explicit OtherMachine(const std::string& source) {
    session.dispatch([&](AppState& state) { adopt(state, read_scene_file(source, *state.lesson)); });
  }
  const Run& at(int slide, int cues) {
    session.dispatch([&](AppState& state) { presenting::go_to(state, slide, cues); });
    session.settle();
    REQUIRE(session.results().run.is_current());
    return *session.results().run;
  }
  std::string top_word(int slide, int cues) {
    const Run& run = at(slide, cues);
    return token_label(run.model->vocabulary, run.prediction.top[0].id);
  }
  platform::DesktopHost host{storage_in(folder.path(), folder / "trained")};
  InlineExecutor executor{compute};
  Session session{first_state(), host, executor};
};

}  // namespace

TEST_CASE_FIXTURE(FileHarness, "any scene, saved and reopened, gives the same picture and numbers") {
  Offscreen screen(1280, 720, 1);
  // The history of undo is no part of a scene.
  const auto picture = [&] {
    Results shown = results();
    shown.can_undo = shown.can_redo = false;
    return screen.render(draw_screen({state(), shown}, theme, screen.fonts(), screen.size()), theme.panel);
  };
  Random random(21);
  for (int trial = 0; trial < 25; ++trial) {
    for (int turn = 0; turn < 6; ++turn) {
      const Drawing drawing = draw(screen);
      const Control& picked = random.pick(drawing.controls);
      const bool stays_in_the_lesson = picked.rect.y > 120 || picked.id.starts_with("tab");
      const auto& handler = picked.on_drag ? picked.on_drag : picked.on_click;
      if (handler && stays_in_the_lesson && picked.id != "deeper")
        perform(handler({picked.rect.part({random.unit(), random.unit(), 0, 0}).centre()}));
    }
    perform([&](AppState& edited) {
      edited = {.lesson = edited.lesson, .scene = capture(edited, results())};
      if (trial % 2 == 0) actions::seek(edited, edited.lesson->end_of(random.below(9), random.below(3)));
    });
    const Image before = picture();
    const Matrix logits = run().trace.logits;
    const AppState saved = state();
    use_file(FileRequest::Kind::save_scene, (folder / "scene.json").string());
    CHECK(fs::file_size(folder / "scene.json") < 4000);

    perform([](AppState& edited) { edited = first_state(); });
    use_file(FileRequest::Kind::open, (folder / "scene.json").string());
    CHECK(state().scene.view == saved.scene.view);
    CHECK(state().scene.answers == saved.scene.answers);
    CHECK(largest_difference(run().trace.logits, logits) == 0);
    CHECK(picture().pixels == before.pixels);
  }
}

TEST_CASE("the files of format version 1 open whole") {
  const Scene scene = read_scene_file(fixture("scene-v1.json").string(), *first_state().lesson).deck.slides.at(0).scene;
  CHECK(scene.inputs.model.recipe == sandbox::Recipe{3, 48, 20, 2, true, 7, 60, 4});
  CHECK(scene.inputs.input == Input{"Omar saw the café", std::nullopt, true, TextOrigin::user});
  CHECK(scene.moment == Moment{4, "views", 0.5F});
  CHECK(scene.inputs.interventions.gains() == Gains{{{1, 2}, 0.25F}});
  CHECK(scene.inputs.interventions.switches == Switches{.mask = false, .activation = Activation::relu});
  CHECK(scene.view.enlarged == Enlargement{{Tensor::pattern, 1, 2}, 2, 0.25F, 0.75F});
  CHECK(scene.view.inspected == std::vector<CellRef>{{{Tensor::attn_out, 1}, 2, 3}});
  CHECK(scene.view.sampling == Sampling{2, 5, 0.9F});
  CHECK(scene.answers.at(5).heads == std::vector<HeadId>{{1, 2}});

  OtherMachine other_machine(fixture("deck-v1.json").string());
  const Json expected = read_json_file(fixture("deck-v1.expected.json"));
  for (const Json& place : expected) {
    const Candidate top = other_machine.at(place["scene"], place["clicks"]).prediction.top[0];
    CHECK(top.id == place["id"].get<int>());
    CHECK(top.probability == doctest::Approx(place["probability"].get<double>()).epsilon(1e-4));
  }
  other_machine.at(1, 0);
  CHECK(other_machine.session.results()[kComparison]->finished());
  CHECK(other_machine.session.state().deck.current->slides.at(2).scene.inputs.model.revision ==
        "607a30d783dfa663caf39e06633721c8d4cfcd7e");
  CHECK_FALSE(fs::exists(other_machine.folder / "trained"));
}

TEST_CASE("the shipped decks train nothing, and their experiments come out as their captions say") {
  const std::map<std::string, std::map<int, std::string>> top_words = {
      {"A puzzle: which word comes next?", {{1, "were"}}},
      {"Training finds such heads by itself", {{0, "were"}, {2, "was"}, {3, "were"}}},
      {"Another head, another skill", {{1, "he"}, {2, "she"}}}};
  const std::set<std::string> ties = {"Each row is told its place", "The output projection turns reports into votes"};
  int checked = 0;
  for (const char* shipped : kShippedDecks) {
    OtherMachine other_machine(shipped);
    const auto deck = other_machine.session.state().deck.current;
    CHECK(deck->title == Words()(std::string("deck.shipped.") + shipped));
    for (int slide = 0; const Slide& own : deck->slides) {
      const Run& last = other_machine.at(own.is_optional ? 0 : slide, kMostCues);
      if (ties.contains(own.title)) {
        CHECK(last.prediction.probabilities(0, worked::kWas) == doctest::Approx(last.prediction.top[0].probability));
        CHECK(last.prediction.probabilities(0, worked::kWere) == doctest::Approx(last.prediction.top[0].probability));
        ++checked;
      }
      for (const auto& [cues, word] :
           top_words.contains(own.title) ? top_words.at(own.title) : std::map<int, std::string>()) {
        CHECK(other_machine.top_word(slide, cues) == word);
        ++checked;
      }
      ++slide;
    }
    CHECK_FALSE(fs::exists(other_machine.folder / "trained"));
  }
  CHECK(checked == 13);
}

TEST_CASE_FIXTURE(Machine, "the decks that 0.1 shipped present as they did, and are saved in the newest format") {
  for (const std::string name : {"attention-10-v1.json", "transformer-45-v1.json"}) {
    Json json = read_json_file(fixture(name));
    json["carried"] = read_json_file(fs::path(LLMX_SOURCE_DIR) / "assets/decks/carried.json");
    write_atomically(folder / name, json.dump());
    OtherMachine other_machine((folder / name).string());
    const AppState& state = other_machine.session.state();
    const auto deck = state.deck.current;
    const auto slide = static_cast<int>(std::ranges::find(deck->slides, "Experiment: silence one head", &Slide::title) -
                                        deck->slides.begin());
    std::vector<std::string> words;
    for (int cues = 0; cues <= 5; ++cues) {
      const std::string word = other_machine.top_word(slide, cues);
      words.push_back(state.presentation.hides_results() ? "hidden" : word);
    }
    CHECK(words == std::vector<std::string>{"were", "were", "were", "hidden", "was", "were"});
    write_deck(folder / "again.json", *deck, {});
    CHECK(read_json_file(folder / "again.json")["format_version"] == 3);
    CHECK(read_scene_file((folder / "again.json").string(), *state.lesson).deck.slides == deck->slides);
  }
}

TEST_CASE_FIXTURE(FileHarness, "clicking forwards reaches what jumping does, however fast, and R undoes an excursion") {
  use_file(FileRequest::Kind::open, "transformer-45");
  perform(presenting::start);
  Random random(22);
  for (int click = 0; click < 70; ++click) {
    session.dispatch(presenting::next);
    session.advance(2 * random.unit());
    AppState rested = state();
    presenting::stop(rested);
    if (rested.scene.compare())
      rested.scene.screen = Compare{rested.scene.compare()->kind, rested.scene.compare()->seed};
    if (presenting::plain_slide(state()) == nullptr) CHECK(rested.scene == decks::prepared_state(state()));
  }
  CHECK(state().deck.slide + 1 == std::ssize(state().deck.current->slides));

  session.dispatch([](AppState& edited) { presenting::jump(edited, 5); });
  const Scene prepared = state().scene;
  CHECK(prepared.moment.step == 5);
  perform([](AppState& edited) {
    actions::set_gain(edited, {0, 0}, 0);
    actions::set_text(edited, "the key", TextOrigin::user);
  });
  perform(presenting::restore);
  CHECK(state().scene == prepared);
}

TEST_CASE_FIXTURE(FileHarness,
                  "a deck made at the desk survives a crash, and saved, opens to the same numbers elsewhere") {
  add_slide("One");
  work([](AppState& edited) { actions::set_gain(edited, {0, 2}, 0); });
  work([](AppState& edited) { decks::add_cue(edited, cue_between(decks::prepared_state(edited), edited.scene)); });
  const Matrix logits = run().trace.logits;
  add_slide("Two =%s <b>");
  work(decks::remove_slide);
  work(Action::History::undo);
  REQUIRE(state().deck.current->slides.size() == 2);

  SavedSession(folder / "state.json").keep(state());
  AppState after_crash = first_state();
  SavedSession(folder / "state.json").restore(after_crash, true);
  const SceneFile draft = read_scene_file(std::get<FileRequest>(after_crash.effects.at(0)).path, lesson());
  CHECK(draft.is_draft);
  CHECK(draft.deck.slides[1].title == "Two =%s <b>");

  use_file(FileRequest::Kind::save_deck, (folder / "absent" / "deck.json").string());
  CHECK_HAS(notice(), "Cannot write");
  CHECK(state().deck.has_unsaved_changes());
  use_file(FileRequest::Kind::save_deck, (folder / "deck.json").string());
  CHECK_FALSE(state().deck.has_unsaved_changes());
  CHECK(fs::is_empty(folder / "drafts"));
  CHECK(state().window.files.recent.front() == folder / "deck.json");

  OtherMachine other_machine((folder / "deck.json").string());
  CHECK(largest_difference(other_machine.at(0, 1).trace.logits, logits) == 0);
  CHECK_FALSE(fs::exists(other_machine.folder / "trained"));
}

TEST_CASE_FIXTURE(FileHarness, "a deck whose model is absent says so and offers it, and its other scenes work") {
  use_file(FileRequest::Kind::open, "transformer-45");
  CHECK(state().deck.missing == std::set<std::string>{"openai-community/gpt2"});
  work(
      [](AppState& edited) { presenting::go_to(edited, static_cast<int>(edited.deck.current->slides.size()) - 3, 0); });
  CHECK(results().run.value == nullptr);
  Offscreen screen(1280, 720, 1);
  work(click(draw(screen), "banner/fetch"));
  CHECK_HAS(notice(), "HF_HUB_OFFLINE");
  work([](AppState& edited) { presenting::go_to(edited, 1, 0); });
  CHECK(top_word() == "were");
}

TEST_CASE_FIXTURE(FileHarness, "a file that is damaged, newer or something else is refused, and changes nothing") {
  const std::string clean = read_bytes(fixture("deck-v1.json"));
  const auto with = [&](const std::string& old, const std::string& other) {
    return std::string(clean).replace(clean.find(old), old.size(), other);
  };
  const std::vector<std::pair<std::string, const char*>> cases = {
      {clean.substr(0, 900), "not valid JSON"},
      {with("\"format_version\": 1", "\"format_version\": 99"), "Update LLM Explorer"},
      {with("\"numbers\": \"", "\"numbers\": \"AAAA"), "are damaged"},
      {with("\"gains\"", "\"gians\""), "unknown field \"gians\""},
      {with("\"0.1\": 0", "\"0.7\": 0"), "no head 0.7"},
      {with("\"step\": 5", "\"step\": 9"), "from 0 to 8"},
      {"{}", "neither a scene nor a deck"},
      {std::string(5000, '['), "nested"}};
  const Scene before = state().scene;
  for (const auto& [contents, cause] : cases) {
    write_atomically(folder / "bad.json", contents);
    use_file(FileRequest::Kind::open, (folder / "bad.json").string());
    CHECK_HAS(notice(), cause);
    CHECK(state().scene == before);
    CHECK(read_bytes(folder / "bad.json") == contents);
  }
}

TEST_CASE_FIXTURE(Harness, "whatever a scene file says about its view, it is drawn") {
  Offscreen screen(1280, 720, 1);
  Random random(23);
  for (int trial = 0; trial < 300; ++trial) {
    const auto matrix = [&] {
      return Json{{"matrix", random.pick(kTensorNames)},
                  {"layer", random.below(5) / 4},
                  {"head", random.chance(0.5F) ? Json() : Json(random.below(5))}};
    };
    Json cell = matrix();
    cell.update({{"row", random.below(70)}, {"column", random.below(70)}});
    const Json view = {{"enlarged", random.chance(0.7F) ? matrix() : Json()},
                       {"inspected", {cell}},
                       {"column", random.below(99)},
                       {"token_scroll", random.below(9)},
                       {"swap", {random.below(5), random.below(5)}}};
    const Json scene = {{"text", "the keys"},
                        {"step", random.below(9)},
                        {"beat", 1 + random.below(3)},
                        {"token", random.below(9)},
                        {"view", view}};
    write_atomically(folder / "s.json",
                     Json{{"format", "llm-explorer-scene"}, {"format_version", 1}, {"scene", scene}}.dump(),
                     Durability::process);
    perform([&](AppState& edited) { adopt(edited, read_scene_file((folder / "s.json").string(), lesson())); });
    CHECK_FALSE(draw(screen).elements.empty());
  }
}

TEST_CASE_FIXTURE(Machine, "the built-in dialog enters folders, adds the extension and asks before replacing") {
  make_folders(folder / "talks");
  write_atomically(folder / "talks" / "a.json", "");
  AppState state = first_state();
  const auto dialog = [&] { return state.window.files.dialog.value_or(FileDialog()); };
  file_dialog::open(state, {FileRequest::Kind::save_deck}, folder / "talks", "json");
  CHECK(dialog().entries == std::vector<std::string>{"talks/"});
  file_dialog::accept(state);
  CHECK(dialog().entries == std::vector<std::string>{"a.json"});
  for (const auto& [name, error_text] : {std::pair{"absent/b", "no folder"}, {"a", "Replace it?"}}) {
    file_dialog::set_name(state, name);
    file_dialog::accept(state);
    CHECK_HAS(dialog().error_text, error_text);
  }
  file_dialog::accept(state);
  CHECK(std::get<FileRequest>(state.effects.at(0)) ==
        FileRequest{FileRequest::Kind::save_deck, fs::canonical(folder / "talks" / "a.json").string()});
}

TEST_SUITE_END();
