
#include "app/state/lab/lab_actions.hpp"
#include "tests/app/harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("session");

namespace {

Action set_gain(int head, float gain) {
  return [=](AppState& state) { actions::set_gain(state, {0, head}, gain); };
}

Action type(const std::string& text) {
  return [=](AppState& state) { actions::set_text(state, text, TextOrigin::user); };
}

Action open(const std::string& source) {
  return [=](AppState& state) { state.work.opening = source; };
}

}  // namespace

TEST_CASE_FIXTURE(Harness, "choosing a labelled head brings up a sentence whose top word muting it changes") {
  CHECK(state().scene.inputs.input.origin == TextOrigin::measured);
  int labelled = 0;
  for (int head = 0; head < 4; ++head) {
    if (role_of(results(), {0, head})->broken_skills().empty()) continue;
    const int skill = role_of(results(), {0, head})->broken_skills().front();
    ++labelled;
    perform(actions::choose_head({0, head}, role_of(results(), {0, head})));
    perform(set_gain(head, 0));
    CHECK(run().prediction.top[0].id != run().plain_prediction.top[0].id);
    REQUIRE(results()[kSkills]);
    CHECK(results()[kSkills]->at(skill) < 0.95F);
    perform(set_gain(head, 1));
  }
  CHECK(labelled >= 2);
}

TEST_CASE_FIXTURE(Harness, "a drag is one step to undo, and solo goes both ways") {
  for (const float gain : {0.8F, 0.5F, 0.2F}) session.dispatch(set_gain(1, gain));
  session.end_gesture();
  const Action solo = [](AppState& edited) { actions::toggle_solo(edited, {0, 2}, 4); };
  perform(solo);
  CHECK(std::vector{run().gain(0), run().gain(1), run().gain(2), run().gain(3)} == std::vector<float>{0, 0, 1, 0});
  perform(Action::History::undo);
  CHECK(run().gain(1) == 0.2F);
  perform(Action::History::undo);
  CHECK(run().interventions == Interventions());
  CHECK_FALSE(results().can_undo);
  perform(Action::History::redo);
  CHECK(run().gain(1) == 0.2F);
  perform(solo);
  perform(solo);
  CHECK(run().interventions == Interventions());
}

TEST_CASE_FIXTURE(Harness, "resizing keeps d_k in step, clamps the selection, and resets the gains with undo") {
  perform([](AppState& edited) { actions::select(edited, {0, 3}); });
  perform(set_gain(3, 0.5F));
  perform([](AppState& edited) {
    edited.scene.inputs.model.training = Training::previewing;
    actions::resize(edited, {.heads = 3, .d_model = 100});
  });
  CHECK(run().config().d_k == 33);
  CHECK(run().head == 2);
  CHECK(run().interventions == Interventions());
  CHECK(state().window.notice.value_or(Notice()).offers_undo);
  CHECK(run().model->sandbox.value_or(sandbox::History{{}, {1}}).untrained());

  perform(Action::History::undo);
  CHECK(run().config().heads == 4);
  CHECK(run().gain(3) == 0.5F);

  AppState unlocked = first_state();
  unlocked.scene.inputs.model.d_k_follows = false;
  actions::resize(unlocked, {.heads = 128, .d_model = 8, .d_k = 100});
  CHECK(unlocked.scene.inputs.model.recipe.d_k == 64);
  CHECK_HAS(unlocked.window.notice.value_or(Notice()).text, "8192");
}

TEST_CASE_FIXTURE(Harness,
                  "a slow model waits untrained with an estimate, and keeps what it has learned when it is stopped") {
  perform([](AppState& edited) { actions::adopt_recipe(edited, {.steps = 100'000}); });
  CHECK(results().model.seconds_to_train.value_or(0) > 0);
  CHECK_FALSE(results()[kSkills]);

  session.dispatch([](AppState& edited) { edited.scene.inputs.model.training = Training::requested; });
  const auto steps_taken = [&] { return run().model->sandbox.value_or(sandbox::History()).losses.size(); };
  REQUIRE(eventually([&] {
    session.update();
    return steps_taken() > 3;
  }));
  perform([](AppState& edited) { edited.scene.inputs.model.training = Training::withheld; });
  CHECK(steps_taken() > 3);
  CHECK(state().scene.inputs.model.recipe.until == steps_taken());
}

TEST_CASE_FIXTURE(Harness, "a model that fails to open, or a text that is too long, leaves what was there") {
  perform(set_gain(0, 0.3F));
  const auto shown = results().run.value;
  fs::copy(fixture("gpt2-tiny"), folder / "cut");
  fs::resize_file(folder / "cut/model.safetensors", 9000);
  for (const auto& [source, cause] : {std::pair<std::string, const char*>{(folder / "cut").string(), "truncated"},
                                      {"acme/absent", "not in the cache"}}) {
    perform(open(source));
    CHECK_HAS(state().window.notice.value_or(Notice()).text, cause);
    CHECK(results().run.value == shown);
    CHECK(state().scene.inputs.model.is_sandbox());
  }
  perform(type(std::string(600, ',')));
  CHECK_HAS(results().run.error, "at most 512");
  CHECK(results().run.value == shown);
  perform(type("   "));
  CHECK(results().run.error.empty());
  CHECK(run().length() == 1);
}

TEST_CASE_FIXTURE(Harness, "another model takes over the typed text, and the way back is an undo") {
  perform(type("the cat"));
  perform(set_gain(3, 0));
  perform(open(fixture("gpt2-tiny").string()));
  CHECK(run().config().depth() == 2);
  CHECK(run().input.text == "the cat");
  CHECK(run().interventions == Interventions());
  perform(Action::History::undo);
  CHECK(run().model->sandbox.has_value());
  CHECK(run().gain(3) == 0);
}

TEST_CASE_FIXTURE(Harness, "swapping a word replaces all its pieces and nothing else") {
  perform(type("Omar saw the zebra, so he left"));
  perform(actions::swap_word(run(), 6, "keys"));
  CHECK(state().scene.inputs.input.text == "Omar saw the keys , so he left");
  perform(actions::swap_word(run(), 1, "Anna"));
  CHECK(state().scene.inputs.input.text == "Anna saw the keys , so he left");
}

TEST_CASE_FIXTURE(Harness, "invisible tokens get visible labels, and merged pieces make their characters") {
  perform(open(fixture("gpt2-tiny").string()));
  perform(type("a 丂\x01"));
  CHECK(run().tokens.back().label == "‹U+0001›");
  CHECK(std::ranges::count(ShownTokens::of(*run().model, run().tokens, {.merges_words = true}).labels, "丂") == 1);
}

TEST_CASE_FIXTURE(Harness, "a model that has left the screen is freed, wherever it was looked at") {
  const std::weak_ptr<const Model> first = run().model;
  for (std::optional<Moment> rest = lesson().start_of(kFirstStep); rest; rest = lesson().next_rest(*rest)) seek(*rest);
  for (const std::string_view page : lab_pages())
    perform([page](AppState& edited) { lab_actions::open_page(edited, std::string(page)); });
  seek(lesson().end_of("project"));
  perform(open(fixture("families/bert").string()));
  INFO(results().run.error);
  REQUIRE_FALSE(run().model->sandbox);
  CHECK(first.use_count() == 0);
}

TEST_SUITE_END();
