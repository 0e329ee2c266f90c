// Which results the Lab shows, keeps and lets go.
#include "app/formats/scene_file.hpp"
#include "core/base/base64.hpp"
#include "core/base/json.hpp"
#include "tests/app/file_harness.hpp"
#include "tests/support/checkpoint_copy.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("lab_results");

TEST_CASE_FIXTURE(ScreenUser, "what heads do is kept among the runs, and is shown again with its model and gains") {
  work([](AppState& edited) {
    actions::set_text(edited, "the keys", TextOrigin::user);
    actions::set_gain(edited, {0, 1}, 0.5F);
  });
  open_page("heads");
  const lab::ResultPtr measured = results()[kProfiles].value;
  REQUIRE(measured);
  open_page("runs");
  open_model(fixture("gpt2-tiny").string());
  REQUIRE(results()[kRuns]->size() == 1);
  press("runs/0/show");
  REQUIRE(results()[kProfiles]);
  CHECK(run().gain(1) == 0.5F);
  CHECK(results()[kProfiles]->rows[1].values == measured->rows[1].values);

  work([](AppState& edited) { actions::set_gain(edited, {0, 1}, 0); });
  CHECK(results()[kProfiles]->rows[1].effect.mean == 0);
}

TEST_CASE_FIXTURE(ScreenUser, "a model's map and errors go with it, and undo brings the map back") {
  const lab::ResultPtr sandbox = sweep();
  work([](AppState& edited) { actions::set_text(edited, "the keys", TextOrigin::user); });
  press("lab/settings");
  work(menu("lab/Without").on_submit("mlp.7"));
  CHECK_HAS(text("banner"), "mlp.7");
  open_model(fixture("gpt2-tiny").string());
  CHECK(text("lab/map").empty());
  CHECK(text("banner").empty());
  work(Action::History::undo);
  CHECK(state().scene.lab.shown_run("sweep") == sandbox);

  // A model that cannot read the text does not leave the other's numbers under its name.
  work([](AppState& edited) { actions::set_text(edited, std::string(300, ','), TextOrigin::user); });
  REQUIRE(results().run.is_current());
  open_model(fixture("gpt2-tiny").string());
  CHECK_HAS(text("banner"), "at most");
  CHECK_FALSE(results().run);
}

TEST_CASE_FIXTURE(ScreenUser, "a run after an overflow ends with the error, and a restart has the switch to undo it") {
  const CheckpointCopy copy("families/llama");
  copy.edit_tensors([](Tensors& tensors) {
    for (auto& [name, tensor] : tensors) {
      if (name.find(".mlp.") != std::string::npos) tensor.values *= 1e5F;
    }
  });
  open_model(copy.path().string());
  write_atomically(folder / "set.csv", "prompt,answer\nthe brown,fox\n");
  use_file(FileRequest::Kind::open, (folder / "set.csv").string());
  open_page("sweep");
  work([](AppState& edited) { edited.scene.inputs.interventions.switches.norm = false; });
  REQUIRE_FALSE(results().run.error.empty());
  press("lab/run");
  CHECK_FALSE(state().work.experiment);
  CHECK(state().window.notice.value_or(Notice()).is_error);

  ScreenUser later({}, next_start());
  REQUIRE_FALSE(later.results().run);
  later.press("switched/norm");
  CHECK(later.results().run.is_current());
}

TEST_CASE_FIXTURE(ScreenUser, "a difference names both of its runs, and needs one metric") {
  const lab::ResultPtr zero = sweep();
  const auto subtract_zero = [&] {
    sweep();
    work([&](AppState& edited) {
      std::tie(edited.scene.lab.compared, edited.scene.lab.shows_difference) = std::pair(zero, true);
    });
    return text("lab/map/runs");
  };
  work([](AppState& edited) {
    sandbox::Recipe recipe;
    recipe.steps = 5;
    actions::adopt_recipe(edited, recipe);
    edited.scene.lab.setup.ablation = lab::Ablation::patch;
  });
  const std::string names = subtract_zero();
  CHECK_HAS(names, "This run: Patch");
  CHECK_HAS(names, "The other: Zero");
  CHECK_HAS(names, zero->identity.weights_hash.substr(0, 6));
  work([](AppState& edited) { edited.scene.lab.setup.metric = lab::Metric::prob; });
  CHECK(subtract_zero().empty());
  CHECK_HAS(text("lab/map/title"), ": change");
}

TEST_CASE_FIXTURE(ScreenUser, "a scene's edit with one row of values acts on all of its positions") {
  const auto logits_with = [&](int rows, Json edit) {
    std::vector<float> values;
    values.reserve(8UL * rows);
    for (int at = 0; at < 8 * rows; ++at) values.push_back(static_cast<float>(at % 8) - 3);
    edit.update({{"site", "resid.0"},
                 {"scale", 0.25},
                 {"columns", 8},
                 {"values", to_base64({reinterpret_cast<const char*>(values.data()), sizeof(float) * values.size()})}});
    const Json scene = {{"model", {{"source", "worked"}}},
                        {"text", "yesterday the keys near the dog"},
                        {"bos", false},
                        {"step", 8},
                        {"edits", {edit}}};
    write_atomically(folder / "scene.json",
                     Json{{"format", "llm-explorer-scene"}, {"format_version", 2}, {"scene", scene}}.dump());
    use_file(FileRequest::Kind::open, (folder / "scene.json").string());
    REQUIRE(run().interventions.edits.size() == 1);
    return Matrix(run().trace.logits);
  };
  const Matrix everywhere = logits_with(1, Json::object());
  CHECK(largest_difference(everywhere, logits_with(10, Json::object())) == 0);
  CHECK(largest_difference(everywhere, logits_with(1, {{"count", 1}})) > 0.01F);
  const Matrix some = logits_with(1, {{"first", 2}, {"count", 3}});
  CHECK(largest_difference(some, logits_with(3, {{"first", 2}})) == 0);
}

TEST_SUITE_END();
