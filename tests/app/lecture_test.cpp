#include "app/state/bookmark.hpp"
#include "app/state/chooser.hpp"
#include "app/state/files/scene_file.hpp"
#include "app/state/presenting.hpp"
#include "core/io/json.hpp"
#include "tests/app/office.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("lecture");

namespace {

/// A machine that has trained nothing, and could keep nothing that it trained.
struct Stranger : Machine {
  explicit Stranger(const std::string& source) {
    session.dispatch([&](Scene& scene) { adopt(scene, read_scene_file(source)); });
  }
  const Run& at(int slide, int cues) {
    session.dispatch([&](Scene& scene) { lectures::go_to(scene, slide, cues); });
    session.settle();
    REQUIRE(session.results().run_is_current);
    return *session.results().run;
  }
  std::string top_word(int slide, int cues) {
    const Run& run = at(slide, cues);
    return token_label(run.model->vocabulary, run.prediction.top[0].id);
  }
  Session session{
      {},
      {{.cache = folder / "hub", .offline = true}, sandbox::ModelCache(folder / "trained"), folder / "layer"},
      pool};
};

}  // namespace

TEST_CASE_FIXTURE(Office, "any scene, saved and reopened, gives the same picture and numbers") {
  Offscreen screen(1280, 720, 1);
  Random random(21);
  // Opening can be undone, so Undo has to be lit in the first picture too.
  perform([](Scene& edited) { actions::set_gain(edited, {0, 0}, 0.5F); });
  for (int trial = 0; trial < 25; ++trial) {
    for (int turn = 0; turn < 6; ++turn) {
      const Drawing drawing = draw(screen);
      const Control& picked = random.pick(drawing.controls);
      const bool stays_in_the_lesson = picked.rect.y > 120 || picked.id.starts_with("tab");
      const auto& handler = picked.on_drag ? picked.on_drag : picked.on_click;
      if (handler && stays_in_the_lesson && picked.id != "deeper")
        perform(handler({picked.rect.part({random.unit(), random.unit(), 0, 0}).centre()}));
    }
    perform([&](Scene& edited) {
      edited = {capture(edited, results())};
      if (trial % 2 == 0) actions::seek(edited, Moment::end_of(random.below(9), random.below(3)));
    });
    const Image before = screen.render(draw(screen), theme.panel);
    const Matrix logits = run().trace.logits;
    const Scene saved = scene();
    run_errand(Errand::Kind::save_scene, folder / "scene.json");
    CHECK(fs::file_size(folder / "scene.json") < 4000);

    perform([](Scene& edited) { edited = opening_scene(); });
    run_errand(Errand::Kind::open, folder / "scene.json");
    CHECK(scene().view == saved.view);
    CHECK(scene().answers == saved.answers);
    CHECK(largest_difference(run().trace.logits, logits) == 0);
    CHECK(screen.render(draw(screen), theme.panel).pixels == before.pixels);
  }
}

TEST_CASE("the files of format version 1 open whole") {
  const Still still = read_scene_file(fixture("scene-v1.json")).deck.slides.at(0).still;
  CHECK(still.model.recipe == sandbox::Recipe{3, 48, 20, 2, true, 7, 60, 4});
  CHECK(still.input == Input{"Omar saw the café", std::nullopt, true, TextOrigin::user});
  CHECK(still.moment == Moment::within(4, 6, 0.5F));
  CHECK(still.interventions.gains() == Gains{{{1, 2}, 0.25F}});
  CHECK(still.interventions.switches == Switches{.mask = false, .activation = Activation::relu});
  CHECK(still.view.enlarged == Enlargement{{Tensor::pattern, 1, 2}, 2, 0.25F, 0.75F});
  CHECK(still.view.inspected == std::vector<CellRef>{{{Tensor::attn_out, 1}, 2, 3}});
  CHECK(still.view.sampling == Sampling{2, 5, 0.9F});
  CHECK(still.answers.at(5).heads == std::vector<HeadId>{{1, 2}});

  Stranger stranger(fixture("deck-v1.json"));
  const Json expected = read_json_file(fixture("deck-v1.expected.json"));
  for (const Json& place : expected) {
    const Candidate top = stranger.at(place["scene"], place["clicks"]).prediction.top[0];
    CHECK(top.id == place["id"].get<int>());
    CHECK(top.probability == doctest::Approx(place["probability"].get<double>()).epsilon(1e-4));
  }
  stranger.at(1, 0);
  CHECK(stranger.session.results().comparison->finished());
  CHECK(stranger.session.scene().lecture.deck->slides.at(2).still.model.revision ==
        "607a30d783dfa663caf39e06633721c8d4cfcd7e");
  CHECK_FALSE(fs::exists(stranger.folder / "trained"));
}

TEST_CASE("the shipped decks train nothing, and their experiments come out as their notes say") {
  for (const ShippedDeck& shipped : kShippedDecks) {
    Stranger stranger(shipped.name);
    const auto deck = stranger.session.scene().lecture.deck;
    CHECK(deck->title == shipped.title);
    for (int slide = 0; slide < std::ssize(deck->slides); ++slide) {
      if (!deck->slides[slide].still.model.is_sandbox()) continue;
      const auto origin = stranger.at(slide, kMostCues).model->sandbox;
      CHECK((origin && origin->trained()));
      if (deck->slides[slide].title == "Experiment: silence one head") {
        CHECK(stranger.top_word(slide, 2) == "were");
        CHECK(stranger.top_word(slide, 4) == "was");
        CHECK(stranger.top_word(slide, 5) == "were");
      }
      if (deck->slides[slide].title == "Another head, another skill") {
        CHECK(stranger.top_word(slide, 1) == "he");
        CHECK(stranger.top_word(slide, 2) == "she");
        CHECK(std::ranges::min(stranger.session.results().skills.value_or(sandbox::SkillScores())) > 0.99F);
      }
    }
    CHECK_FALSE(fs::exists(stranger.folder / "trained"));
  }
}

TEST_CASE_FIXTURE(Office, "clicking forwards reaches what jumping does, however fast, and R undoes an excursion") {
  run_errand(Errand::Kind::open, "transformer-45");
  perform(lectures::start);
  Random random(22);
  for (int click = 0; click < 70; ++click) {
    session.dispatch(lectures::next);
    session.advance(2 * random.unit());
    Scene rested = scene();
    lectures::stop(rested);
    if (rested.compare) rested.compare = {rested.compare->contest, rested.compare->seed};
    CHECK(static_cast<const Still&>(rested) == decks::prepared_state(scene()));
  }
  CHECK(scene().lecture.slide + 1 == std::ssize(scene().lecture.deck->slides));

  session.dispatch([](Scene& edited) { lectures::jump(edited, 5); });
  const Still prepared = scene();
  CHECK(prepared.moment.step == 5);
  perform([](Scene& edited) {
    actions::set_gain(edited, {0, 0}, 0);
    actions::set_text(edited, "the key", TextOrigin::user);
  });
  perform(lectures::restore);
  CHECK(static_cast<const Still&>(scene()) == prepared);
}

TEST_CASE_FIXTURE(Office, "a deck made at the desk survives a crash, and saved, opens to the same numbers elsewhere") {
  add_slide("One");
  work([](Scene& edited) { actions::set_gain(edited, {0, 2}, 0); });
  work([](Scene& edited) { decks::add_cue(edited, cue_between(decks::prepared_state(edited), edited)); });
  const Matrix logits = run().trace.logits;
  add_slide("Two =%s <b>");
  work(decks::remove_slide);
  work(Action::History::undo);
  REQUIRE(scene().lecture.deck->slides.size() == 2);

  Bookmark(folder / "state.json").keep(scene());
  Scene after_crash;
  Bookmark(folder / "state.json").restore(after_crash, true);
  const SceneFile draft = read_scene_file(after_crash.paperwork.errand.value_or(Errand()).path);
  CHECK(draft.is_draft);
  CHECK(draft.deck.slides[1].title == "Two =%s <b>");

  run_errand(Errand::Kind::save_deck, folder / "absent" / "deck.json");
  CHECK_HAS(notice(), "Cannot write");
  CHECK(scene().lecture.has_unsaved_changes());
  run_errand(Errand::Kind::save_deck, folder / "deck.json");
  CHECK_FALSE(scene().lecture.has_unsaved_changes());
  CHECK(fs::is_empty(folder / "drafts"));
  CHECK(scene().paperwork.recent.front() == folder / "deck.json");

  Stranger stranger(folder / "deck.json");
  CHECK(largest_difference(stranger.at(0, 1).trace.logits, logits) == 0);
  CHECK_FALSE(fs::exists(stranger.folder / "trained"));
}

TEST_CASE_FIXTURE(Office, "a deck whose model is absent says so and offers it, and its other scenes work") {
  run_errand(Errand::Kind::open, "transformer-45");
  CHECK(scene().lecture.missing == std::set<std::string>{"openai-community/gpt2"});
  CHECK(top_word() == "were");
  work([](Scene& edited) { lectures::go_to(edited, kMostSlides, 0); });
  CHECK(results().run == nullptr);
  Offscreen screen(1280, 720, 1);
  work(click(draw(screen), "banner/fetch"));
  CHECK_HAS(notice(), "HF_HUB_OFFLINE");
  work([](Scene& edited) { lectures::go_to(edited, 0, 0); });
  CHECK(top_word() == "were");
}

TEST_CASE_FIXTURE(Office, "a file that is damaged, newer or something else is refused, and changes nothing") {
  const std::string clean = read_bytes(fixture("deck-v1.json"));
  const auto with = [&](const std::string& old, const std::string& other) {
    return std::string(clean).replace(clean.find(old), old.size(), other);
  };
  const std::vector<std::pair<std::string, const char*>> cases = {
      {clean.substr(0, 900), "not valid JSON"},
      {with("\"format_version\": 1", "\"format_version\": 2"), "Update LLM Explorer"},
      {with("\"numbers\": \"", "\"numbers\": \"AAAA"), "are damaged"},
      {with("\"gains\"", "\"gians\""), "unknown field \"gians\""},
      {with("\"0.1\": 0", "\"0.7\": 0"), "no head 0.7"},
      {with("\"step\": 5", "\"step\": 9"), "from 0 to 8"},
      {"{}", "neither a scene nor a deck"},
      {std::string(5000, '['), "nested"}};
  const Still before = scene();
  for (const auto& [contents, cause] : cases) {
    write_atomically(folder / "bad.json", contents);
    run_errand(Errand::Kind::open, folder / "bad.json");
    CHECK_HAS(notice(), cause);
    CHECK(static_cast<const Still&>(scene()) == before);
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
    const Json still = {{"text", "the keys"},
                        {"step", random.below(9)},
                        {"beat", 1 + random.below(3)},
                        {"token", random.below(9)},
                        {"view", view}};
    write_atomically(folder / "s.json",
                     Json{{"format", "llm-explorer-scene"}, {"format_version", 1}, {"scene", still}}.dump(),
                     Durability::process);
    perform([&](Scene& edited) { adopt(edited, read_scene_file(folder / "s.json")); });
    CHECK_FALSE(draw(screen).elements.empty());
  }
}

TEST_CASE_FIXTURE(Machine, "the built-in dialog enters folders, adds the extension and asks before replacing") {
  make_folders(folder / "talks");
  write_atomically(folder / "talks" / "a.json", "");
  Scene scene;
  const auto dialog = [&] { return scene.paperwork.chooser.value_or(Chooser()); };
  chooser::open(scene, {Errand::Kind::save_deck}, folder / "talks", "json");
  CHECK(dialog().entries == std::vector<std::string>{"talks/"});
  chooser::accept(scene);
  CHECK(dialog().entries == std::vector<std::string>{"a.json"});
  for (const auto& [name, complaint] : {std::pair{"absent/b", "no folder"}, {"a", "Replace it?"}}) {
    chooser::set_name(scene, name);
    chooser::accept(scene);
    CHECK_HAS(dialog().complaint, complaint);
  }
  chooser::accept(scene);
  CHECK(scene.paperwork.errand == Errand{Errand::Kind::save_deck, fs::canonical(folder / "talks" / "a.json")});
}

TEST_SUITE_END();
