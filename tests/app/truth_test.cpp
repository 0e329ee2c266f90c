// The screen's words are true of its model, however slowly that comes, and give no answer away.
#include "app/export/figure_renderer.hpp"
#include "app/formats/capture.hpp"
#include "app/state/guide.hpp"
#include "app/state/model_bundle.hpp"
#include "app/state/presenting.hpp"
#include "app/views/report.hpp"
#include "core/base/json.hpp"
#include "core/sandbox/training.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "tests/app/file_harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("truth");

namespace {

struct Onlooker : FileHarness {
  Json texts_of(const Session& shown) {
    const Drawing drawing = draw_screen({shown.state(), shown.results()}, theme, screen.fonts(), screen.size());
    return Json::parse(describe_screen(drawing, 1, shown.state(), shown.results(), false, "", false))["texts"];
  }
  /// All the lines whose ids start so.
  std::string words(const std::string& prefix) {
    std::string joined;
    const Json texts = texts_of(session);
    for (const auto& [id, text] : texts.items()) joined += id.starts_with(prefix) ? text.get<std::string>() + " " : "";
    return joined;
  }
  Action to_stop(std::string_view id) const {
    return [index = lesson().find_stop(id).value_or(StopId()).index](AppState& edited) { guide::go_to(edited, index); };
  }
  void present(const std::string& deck) {
    use_file(FileRequest::Kind::open, deck);
    work(presenting::start);
  }

  Offscreen screen{1366, 768, 1};
};

/// A machine on which no background job ever gets its turn, until the test gives it one.
struct StalledExecutor : Executor {
  explicit StalledExecutor(ThreadPool& threads) : pool(threads) {}
  void submit(Lane lane, Job job) override {
    if (lane == Lane::background && is_stalled) return waiting.push_back(std::move(job));
    job(pool);
  }
  void resume() {
    is_stalled = false;
    for (const Job& job : std::exchange(waiting, {})) job(pool);
  }

  ThreadPool& pool;
  bool is_stalled = false;
  std::vector<Job> waiting;
};

}  // namespace

TEST_CASE_FIXTURE(Onlooker, "every stop's model, and that of its question, is little enough work to train unasked") {
  for (const Page& stop : lesson().stops()) {
    INFO(stop.id);
    AppState answered = first_state();
    to_stop(stop.id).edit(answered);
    CHECK(sandbox::is_quick_to_train(answered.scene.inputs.model.recipe));
    guide::answer(answered, 0);
    CHECK(sandbox::is_quick_to_train(answered.scene.inputs.model.recipe));
  }
  CHECK_FALSE(sandbox::is_quick_to_train({.d_model = 512, .d_k = 128}));
}

TEST_CASE_FIXTURE(Onlooker, "a stop shows nothing of a model that has not finished its training") {
  const platform::DesktopHost new_machine(storage_in(folder / "new", folder / "new" / "sandboxes"));
  Session fresh(first_state(), new_machine, executor);
  fresh.dispatch(to_stop("blocks"));
  for (fresh.update(); fresh.busy(); fresh.update()) {
    const Json texts = texts_of(fresh);
    const Async<Run>& shown = fresh.results().run;
    if (shown && shown->model->sandbox.value_or(sandbox::History()).trained()) continue;
    CHECK_FALSE(texts.contains("prediction0/token"));
    if (shown) CHECK(texts.contains("guide/training"));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  CHECK(fresh.results().run->config().depth() == 2);
  CHECK(texts_of(fresh)["lesson/model"] == "Sandbox with two blocks");
  CHECK(texts_of(fresh).contains("prediction0/token"));
}

TEST_CASE_FIXTURE(Onlooker, "the model of the stop before settles no question, and is saved in no scene") {
  StalledExecutor slow(pool);
  Session stalled(first_state(), host, slow);
  const auto go = [&](const Action& action) {
    stalled.dispatch(action);
    stalled.update();
  };
  go(to_stop("find"));
  const Values expected = stalled.results()[kQuiz]->values;
  go(to_stop("blocks"));
  slow.is_stalled = true;
  go(to_stop("find"));
  CHECK(texts_of(stalled).contains("guide/training"));
  slow.resume();
  stalled.settle();
  CHECK(stalled.results()[kQuiz]->values == expected);

  go([](AppState& edited) {
    edited.scene.inputs.model.training = Training::previewing;
    actions::resize(edited, {.heads = 2, .steps = 3});
  });
  slow.is_stalled = true;
  go([](AppState& edited) { edited.scene.inputs.model.training = Training::automatic; });
  CHECK(capture(stalled.state(), stalled.results()).inputs.model.training == Training::requested);
}

TEST_CASE_FIXTURE(Onlooker,
                  "a size that is too large to train unasked is called untrained on the path, and can be trained") {
  work(to_stop("votes"));
  work([](AppState& edited) { actions::resize(edited, {.heads = 12, .steps = 100'000}); });
  CHECK(words("guide/training") == "This model is not trained. ");
  CHECK(words("prediction").empty());
  AppState pressed = state();
  click(draw(screen), "guide/train").edit(pressed);
  CHECK(pressed.scene.inputs.model.training == Training::requested);
}

TEST_CASE_FIXTURE(Onlooker, "a measurement that fails shows its error, stops an export, and is forgotten elsewhere") {
  // The text itself runs, and the next position does not.
  Model damaged = *run().model;
  Parameters parameters = unpack(*damaged.transformer);
  parameters.positions.row(run().length()).setConstant(NAN);
  damaged.transformer = std::make_shared<const Transformer>(pack(damaged.config(), parameters));
  const auto bundle = std::make_shared<const ModelBundle>(ModelBundle{{std::make_shared<const Model>(damaged)}, {}});
  work([&](AppState& edited) { use_bundle(edited, bundle); });
  seek(lesson().end_of("write"));
  REQUIRE(results().run.is_current());
  CHECK_HAS(results()[kWriting].error, "float32");
  CHECK_HAS(words("banner/text"), "float32");
  CHECK(words("waiting") == "This could not be measured. ");
  CHECK_REFUSED(settle_on(session, {}, {}), "float32");
  seek(lesson().end_of("concat"));
  CHECK(results()[kWriting].error.empty());
}

TEST_CASE_FIXTURE(Onlooker, "no scene says what muting does before its question has been answered") {
  present("attention-10");
  const auto show_votes = [](int cues) {
    return [cues](AppState& edited) {
      presenting::go_to(edited, 6, cues);
      actions::seek(edited, edited.lesson->end_of("votes"));
      edited.presentation.caption.clear();
    };
  };
  work(show_votes(0));
  for (int head = 0; head < 4; ++head) CHECK(words(fmt::format("votes/0.{}/cost", head)) == "? ");
  CHECK(words("caption").empty());
  work(show_votes(3));
  CHECK_HAS(words("votes/0.2/cost"), fmt::format("{:.1f}", std::abs(results()[kMutingCosts]->at({0, 2}))));
}

TEST_CASE_FIXTURE(Onlooker,
                  "a step's question says that it starts from the model as trained, where that is not on screen") {
  seek(lesson().end_of("project"));
  CHECK(words("question/text").starts_with("Turn head"));
  work([&](AppState& edited) { actions::set_gain(edited, {0, run().head}, 0); });
  CHECK(words("question/text").starts_with("Go back to the model as trained"));

  // Its result is then about what the screen shows.
  seek(lesson().end_of("choose"));
  work(click(draw(screen), "question/choice0"));
  CHECK(run().interventions == Interventions());
}

TEST_CASE_FIXTURE(Onlooker, "in the long deck's written text, the muted head itself makes each word that goes wrong") {
  present("transformer-45");
  work([](AppState& edited) { presenting::go_to(edited, 23, 1); });
  CHECK((words("now/token0") == "was " && words("now/token1") == "dusty "));
  CHECK_HAS(words("caption"), "“was” does not fit the ropes, nor “dusty”");
  work([](AppState& edited) {
    actions::set_text(edited, edited.scene.inputs.input.text + " were", TextOrigin::listed);
  });
  CHECK(top_word() == "dusty");
}

TEST_SUITE_END();
