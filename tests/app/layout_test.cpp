#include "app/formats/scene_file.hpp"
#include "app/state/file_dialog.hpp"
#include "app/state/guide.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/state/presenting.hpp"
#include "app/views/parts/stage.hpp"
#include "tests/app/layout_sweep.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("layout");

TEST_CASE("the checks notice each kind of fault") {
  Offscreen screen(64, 64, 1);
  const Theme theme;
  Canvas canvas(screen.fonts(), theme);
  canvas.text("a", {10, 10}, "first");
  canvas.text("b", {20, 14}, "second");
  canvas.text("c", {90, 40}, "over the edge");
  canvas.text("d", {10, 60}, "far too long", {.max_width = 30});
  canvas.text("e", {10, 80}, "tiny", {9});
  canvas.add("f", {50, 70, 9, 9}, Heatmap{Grid(Matrix::Constant(1, 1, NAN)), {}, 1, {}, {}, "f"});
  Faults faults;
  check_layout(canvas.drawing, {100, 100}, 1, false, "", faults);
  for (const char* fault : {"overlap: a and b", "clipped: c", "cut: d", "small: e", "NaN: f", "f has no /title"})
    CHECK_HAS(faults.report(), fault);
}

TEST_CASE_FIXTURE(Sweep, "every beat is legible for any heads, width and length") {
  const std::vector<std::array<int, 4>> cases = {
      {1, 8, 1, 1},    {1, 512, 500, 1}, {3, 8, 15, 1},    {3, 1024, 2, 1},    {4, 16, 500, 2}, {4, 512, 1, 4},
      {12, 16, 40, 1}, {12, 768, 15, 1}, {128, 8, 500, 1}, {128, 4096, 15, 1}, {128, 128, 1, 4}};
  for (const auto& [heads, d_model, tokens, layers] : cases) {
    use(heads, d_model, tokens, layers);
    check_every_beat(fmt::format("h {} d {} seq {}", heads, d_model, tokens));
  }
  finish();
}

TEST_CASE_FIXTURE(Sweep, "and on a trained model, with gains, switches, awkward text and every panel") {
  check_every_beat("trained");
  perform([](AppState& edited) {
    actions::set_text(edited, "100% ##x %s <b>&\" 早上好 🙂 WWWWWWWWWWWW the keys", TextOrigin::user);
    actions::set_gain(edited, {0, 1}, 0.25F);
    edited.scene.inputs.interventions.switches = {false, false, false, false, false, false, Activation::relu};
    edited.scene.view.patterns = {true, true};
  });
  check_every_beat("altered");
  perform(Action::History::undo);

  for (int step = 1; step <= kLastStep; ++step) {
    for (const char* section : {"objectives", "where", "why", "takeaways", "pytorch"}) {
      perform([&](AppState& edited) {
        actions::seek(edited, lesson().at(step, 1));
        edited.scene.view.open_section = section;
        edited.scene.view.lesson_scroll = 1000;
      });
      check_screen(fmt::format("step {} {}", step, section));
    }
  }
  const std::map<std::string, Action> panels = {
      {"help", [](AppState& edited) { edited.scene.view.help = true; }},
      {"code", [](AppState& edited) { edited.scene.view.code = true; }},
      {"folded", [](AppState& edited) { edited.scene.view.lesson_folded = edited.scene.view.results_folded = true; }},
      {"inspector", [](AppState& edited) { edited.scene.view.inspected = {{{Tensor::attn_out}, 3, 5}}; }},
      {"enlarged", [](AppState& edited) { edited.scene.view.enlarged = Enlargement{{Tensor::w_o}, 5}; }},
      {"large text", [](AppState& edited) { edited.settings.text_size = kTextSizes.back(); }},
      {"export",
       [](AppState& edited) { edited.window.files = {.shows_export = true, .exporting = {kStageAlone, "mp4"}}; }},
      {"chooser", [](AppState& edited) { file_dialog::open(edited, {}, fixture("x"), "json"); }},
      {"no deck", [](AppState& edited) { edited.deck.shows_panel = true; }},
      {"deck", [](AppState& edited) { adopt(edited, read_scene_file("attention-10", *edited.lesson), 7, 2); }},
      {"points",
       [](AppState& edited) { adopt(edited, read_scene_file("attention-10", *edited.lesson), kMostSlides); }}};
  for (const auto& [name, open] : panels) {
    perform([](AppState& edited) {
      edited.scene.view = {};
      edited.settings = {};
      edited.window.files = {};
      edited.deck = {};
      edited.presentation = {};
      edited.scene.moment = Moment();
    });
    perform(open);
    check_screen(name);
  }
  perform([](AppState& edited) {
    edited.deck = {};
    edited.presentation = {};
    edited.scene.inputs.model.recipe.steps = 20;
  });
  for (const sandbox::ComparisonKind kind :
       {sandbox::ComparisonKind::heads, sandbox::ComparisonKind::largest, sandbox::ComparisonKind::projection}) {
    perform([&](AppState& edited) { edited.scene.screen = Compare{kind, 3, 0.5F}; });
    REQUIRE(results()[kComparison]);
    check_screen("comparison");
  }
  finish();
}

TEST_CASE_FIXTURE(Sweep, "and at every stop of the guided path, and on the worked model with any text") {
  const std::vector<Vec2> usual = sizes;
  sizes.insert(sizes.end(), {{1366, 768}, {1280, 1900}, {1024, 768}, {390, 844}, {360, 640}, {844, 390}, {768, 1024}});
  share_real_models();
  for (int stop = 0; stop < std::ssize(lesson().stops()); ++stop) {
    perform([&](AppState& edited) { guide::go_to(edited, stop); });
    session.advance(10);
    check_screen(fmt::format("stop {}", stop));
    perform([](AppState& edited) { guide::answer(edited, 1); });
    check_screen(fmt::format("stop {}, answered", stop));
    if (!run().model->worked || !lesson().page(state().scene).model.empty()) continue;
    perform([](AppState& edited) {
      actions::set_text(edited, "today the dogs near the cats near the dog", TextOrigin::user);
    });
    check_screen(fmt::format("stop {}, with a long text", stop));
  }
  sizes = usual;
  perform(guide::leave);
  perform([](AppState& edited) { edited.work.opening = worked::kSource; });
  for (const char* text :
       {worked::kSentence, "dog", "yesterday yesterday the keys near the dogs near today yesterday"}) {
    perform([&](AppState& edited) { actions::set_text(edited, text, TextOrigin::user); });
    check_every_beat(fmt::format("worked, {} tokens", run().length()));
  }
  finish();
}

TEST_CASE_FIXTURE(Sweep, "and on a sandbox of another task") {
  sizes.resize(1);
  perform(Action(actions::teach, {sandbox::Task::Kind::extremes}));
  check_every_beat("extremes");
  finish();
}

TEST_CASE_FIXTURE(Sweep, "a large picture lays itself out in a tall area") {
  for (const char* id : {"links", "plane", "arrows", "votes", "write"}) {
    seek(lesson().end_of(id));
    for (const Vec2 size : {Vec2{480, 840}, Vec2{600, 1000}, Vec2{1000, 1400}}) {
      Canvas canvas(screen.fonts(), theme);
      Stage stage{{state(), results()}, canvas, theme, {0, 0, size.x, size.y}, state().scene.moment};
      lesson().page(state().scene).draw(stage, 1);
      check_layout(canvas.drawing, size, 1, false, fmt::format("{} in {}", id, size.x), faults);
    }
  }
  finish();
}

TEST_CASE_FIXTURE(Sweep, "a room reads every beat at 24 pixels or more") {
  present();
  check_every_beat("presented");
  for (const Action& open :
       std::vector<Action>{[](AppState& edited) { edited.scene.view.help = true; },
                           [](AppState& edited) { edited.presentation.shows_controls = true; },
                           [](AppState& edited) { edited.scene.view.inspected = {{{Tensor::attn_out}, 3, 5}}; }}) {
    perform(presenting::restore);
    perform([](AppState& edited) { actions::seek(edited, {}); });
    perform(open);
    check_screen("presented panel");
  }
  for (const auto& [heads, d_model, tokens] : {std::array{1, 8, 1}, {12, 768, 40}, {128, 128, 500}}) {
    use(heads, d_model, tokens);
    check_every_beat(fmt::format("presented, h {}", heads));
  }
  finish();
}

TEST_CASE_FIXTURE(Sweep, "so is every page of the Lab, at a desk and in a room") {
  const std::vector<std::string> kinds = {"sweep", "dose", "prune", "circuit"};
  check_lab("lab", kinds);
  perform([](AppState& edited) {
    edited.scene.lab.compared = edited.scene.lab.shown_run("sweep");
    edited.scene.lab.page = "sweep";
  });
  check_screen("compared");
  perform(lab_actions::paste_prompts(results().prompts, "100% ##x %s <b>&\"\t\n"));
  check_screen("a row with no answer");
  CHECK(results()[kFindings]->problems.at(0).row == 240);
  perform(Action::History::undo);
  perform([](AppState& edited) {
    edited.scene.inputs.prompts = lab::generate_prompts(*lab::find_shipped_set("sandbox"), 4);
  });
  use(32, 64, 15, 4);
  check_lab("many heads", kinds);
  perform([](AppState& edited) { actions::adopt_recipe(edited, {}); });
  present();
  check_lab("presented lab", kinds);
  finish();
}

TEST_CASE_FIXTURE(Sweep, "so is a sweep of every site, by position too, and a group's score") {
  perform([](AppState& edited) {
    actions::set_text(edited, "the cat", TextOrigin::user);
    edited.work.opening = fixture("gpt2-tiny").string();
  });
  for (const bool is_presented : {false, true}) {
    perform([](AppState& edited) {
      lab_actions::open_page(edited, "sweep");
      edited.scene.inputs.prompts = lab::read_prompts(fixture("circuit-prompts/bytes.csv").string());
      edited.scene.lab.setup.ablation = lab::Ablation::mean;
      set_method(edited.scene.lab.sweep(), SweepMethod::estimate_then_largest);
      edited.scene.lab.group() = {Site::of({0, 1})};
      edited.scene.lab.group_test = GroupTest::keep;
    });
    if (is_presented) present();
    const auto run_and_check = [&](const std::string& kind) {
      perform([&](AppState& edited) { lab_actions::start(edited, lab_actions::spec_of(edited, results(), kind)); });
      REQUIRE(state().scene.lab.shown_run(kind));
      check_screen(state().scene.lab.shown_run(kind)->method);
    };
    for (std::size_t site = 0; site < static_cast<std::size_t>(lab::SiteKind::expert); ++site) {
      for (const char* position : {"all", "each"}) {
        perform([&](AppState& edited) {
          edited.scene.lab.sweep().site = static_cast<lab::SiteKind>(site);
          edited.scene.lab.setup.position = position;
        });
        run_and_check("sweep");
      }
    }
    perform([](AppState& edited) { lab_actions::open_page(edited, "group"); });
    run_and_check("score");
  }
  finish();
}

TEST_CASE_FIXTURE(Sweep, "and on a small model of each family, in each of its stacks and in the Lab") {
  sizes = {{1280, 720}};
  for (const std::string name : {"bert", "distilbert-classifier", "bert-bare", "t5-gated", "t5-encoder", "qwen3",
                                 "gpt-neox", "gemma2", "olmo2", "qwen3-moe", "modernbert"}) {
    perform([&](AppState& edited) { edited.work.opening = fixture("families/" + name).string(); });
    REQUIRE_MESSAGE(run().model->name.ends_with(name), name);
    const Config config = run().config();
    for (const int layer :
         std::set{config.encoder_layers / 2, config.encoder_layers, config.has_encoder() ? config.depth() - 1 : 0}) {
      perform([&](AppState& edited) { actions::show_layer(edited, layer); });
      check_every_beat(fmt::format("{}, layer {}", name, layer));
    }
    perform([](AppState& edited) {
      edited.scene.lab = {};
      edited.scene.inputs.prompts = std::make_shared<const lab::PromptSet>(
          lab::PromptSet{"two", {{"prompt", "answer_id"}, {{"the dog", "0"}, {"a fox", "1"}}}});
    });
    check_lab(name,
              config.predicts() ? std::vector<std::string>{"sweep", "dose", "prune"} : std::vector<std::string>());
    if (config.experts() == 0) continue;
    perform([](AppState& edited) {
      edited.scene.lab = {};
      edited.scene.lab.sweep().site = lab::SiteKind::expert;
    });
    check_lab("experts", {"sweep"});
  }
  finish();
}

TEST_CASE_FIXTURE(Sweep, "and on the real models") {
  for (const std::string id :
       {"openai-community/gpt2", kBertSource, "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"}) {
    const fs::path cached = cached_model(id);
    if (skip_if(cached.empty(), id + " is not in the Hugging Face cache")) continue;
    const fs::path link = folder / fs::path(id).filename().string();
    std::error_code no_links;
    fs::create_directory_symlink(cached, link, no_links);
    if (no_links) fs::copy(cached, link);
    perform([&](AppState& edited) { edited.work.opening = link.string(); });
    REQUIRE(run().model->name == link.string());
    sizes = {{1280, 720}, {1600, 900}};
    check_every_beat(id);
    present();
    check_every_beat(id + " presented");
    perform(presenting::stop);
  }
  finish();
}

TEST_CASE_FIXTURE(Sweep,
                  "every screen of the shipped decks, and what a lecturer opens over them, is laid out for a room") {
  for (const char* shipped : kShippedDecks) {
    perform([&](AppState& edited) { adopt(edited, read_scene_file(shipped, *edited.lesson)); });
    present();
    const auto deck = state().deck.current;
    for (int slide = 0; slide < std::ssize(deck->slides); ++slide) {
      for (int cues = 0; cues <= std::ssize(deck->slides[slide].script) &&
                         (!deck->slides[slide].is_optional || deck->slides[slide].scene.inputs.model.is_sandbox());
           ++cues) {
        perform([&](AppState& edited) { presenting::go_to(edited, slide, cues); });
        check_screen(fmt::format("{}, scene {}, click {}", shipped, slide + 1, cues));
      }
    }
    perform([](AppState& edited) { edited.presentation.choice = {.shows_all = true}; });
    check_screen("overview");
    perform([](AppState& edited) {
      std::tie(edited.presentation.choice, edited.scene.view.help) = std::pair(std::nullopt, true);
    });
    check_screen("keys");
  }
  finish();
}

TEST_SUITE_END();
