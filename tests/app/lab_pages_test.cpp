// What the Lab's pages say about prompts and runs.
#include "app/state/lab/lab_actions.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/views/lab/lab.hpp"
#include "tests/app/file_harness.hpp"
#include "tests/support/checkpoint_copy.hpp"
#include "tests/support/experiments.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("lab_pages");

namespace {

struct LabUser : ScreenUser {
  void open_prompts(const std::string& bytes) {
    write_atomically(folder / "set.csv", bytes);
    use_file(FileRequest::Kind::open, (folder / "set.csv").string());
  }
  void open_tiny_model() {
    open_model(fixture("gpt2-tiny").string());
    use_file(FileRequest::Kind::open, fixture("circuit-prompts/bytes.csv").string());
  }
  void type_into(const std::string& id, const std::string& typed) {
    work(control(draw(screen), id).menu().on_submit(typed));
  }
  lab::ResultPtr shown(const std::string& kind) const { return state().scene.lab.shown_run(kind); }
};

}  // namespace

TEST_CASE_FIXTURE(LabUser, "a file's columns are mapped on the Prompts page, which then shows what is scored") {
  open_prompts("sentence,verb\n\"today , the keys\",are\n");
  CHECK_HAS(text("lab/warnings/text"), "Its columns are \"sentence\", \"verb\"");
  choose(control(draw(screen), "lab/column/prompt").menu(), "sentence");
  choose(control(draw(screen), "lab/column/answer").menu(), "verb");
  CHECK(text("lab/warnings/text").empty());
  CHECK(text("prompts/0/scored/0/token") == "␣are");

  // The lesson's own run of that prompt is the reference.
  REQUIRE(state().scene.inputs.input.text == "today , the keys");
  const std::vector<Candidate>& top = run().prediction.top;
  const Candidate& answer = top.at(std::stoi(text("prompts/0/rank").substr(std::size("rank"))) - 1);
  CHECK(token_label(run().model->vocabulary, answer.id) == "are");
  CHECK(text("prompts/0/probability") == fmt::format("P {:.1f}%", 100 * answer.probability));
  CHECK(text("prompts/0/top") == "top ␣" + top_word());
}

TEST_CASE_FIXTURE(LabUser, "unlikely answers are shown before any sweep") {
  open_prompts("prompt,answer\n\"today , the keys\",389\n");
  open_page("sweep");
  CHECK_HAS(text("lab/obstacle"), "very unlikely");
  CHECK_FALSE(state().scene.lab.shown_run("sweep"));
}

TEST_CASE_FIXTURE(LabUser, "a run's title and map name its muted heads, its beginning token and its true metric") {
  open_prompts("prompt,answer\n\"today , the keys\",are\n");
  const lab::ResultPtr plain = sweep();
  CHECK_HAS(text("lab/map/conditions"), "beginning token <s>");
  work([](AppState& edited) {
    actions::set_gain(edited, {0, 2}, 0);
    edited.scene.inputs.input.bos = false;
  });
  CHECK_HAS(run_title(state().words(), *sweep()), "with 0.2 muted");
  CHECK(run_title(state().words(), *plain).find("muted") == std::string::npos);
  CHECK(text("lab/map/0.2/muted") == "muted");
  CHECK_HAS(text("lab/map/conditions"), "0.2 muted");
  CHECK(metric_title(state().words(), plain->spec) == "Log-probability");
}

TEST_CASE_FIXTURE(LabUser, "a run is not passed off as that of a checkpoint that has been edited since") {
  const CheckpointCopy copy("gpt2-tiny");
  open_model(copy.path().string());
  use_file(FileRequest::Kind::open, fixture("tiny-prompts.csv").string());
  const lab::ResultPtr before = sweep();
  CHECK(text("lab/outdated").empty());

  copy.edit_tensors([](Tensors& tensors) { tensors.at("transformer.h.0.mlp.c_proj.weight").values.row(5).setZero(); });
  open_model(copy.path().string());
  CHECK_HAS(text("lab/outdated"), "changed since this run");
  const lab::ResultPtr after = sweep();
  CHECK(after->identity.fingerprint == before->identity.fingerprint);
  CHECK(after->mean_baseline() != before->mean_baseline());
  open_page("runs");
  CHECK_HAS(text("runs/"), "earlier weights");
}

TEST_CASE_FIXTURE(LabUser, "Compare ends with its model, and sets the maps of models with other heads side by side") {
  const lab::ResultPtr sandbox = sweep();
  work([&](AppState& edited) { edited.scene.lab.compared = sandbox; });
  CHECK_HAS(text("lab/compared"), "Correlation");
  open_model(fixture("gpt2-tiny").string());
  CHECK(state().scene.lab.compared == nullptr);
  use_file(FileRequest::Kind::open, fixture("tiny-prompts.csv").string());
  CHECK_HAS(state().words()(lab_actions::why_not_subtractable(*sweep(), *sandbox)), "different heads");
  work([&](AppState& edited) { edited.scene.lab.compared = sandbox; });
  CHECK(text("lab/map/conditions") == "gpt2-tiny");
  CHECK(text("lab/other-map/conditions") == "Sandbox");
}

TEST_CASE_FIXTURE(LabUser, "a head's panel shows a prompt of the run's own set, or says that it does not") {
  sweep();
  CHECK_HAS(text("detail/source"), "of this set");
  work([](AppState& edited) { actions::set_text(edited, "the key", TextOrigin::user); });
  CHECK(text("detail/source") == "Not a prompt of this set");
  work(click(draw(screen), "detail/read-prompt"));
  CHECK(text("detail/source") == "On prompt 1 of this set");
}

TEST_CASE_FIXTURE(LabUser, "a head's questions lead backwards and back again, and its edit goes to the lesson") {
  open_tiny_model();
  const lab::ResultPtr first = sweep();
  CHECK(std::ranges::all_of(first->rows, [&](const lab::ResultRow& row) { return !row.is_estimated; }));
  press("lab/largest/1.2");
  press("detail/feeds/v");
  CHECK_HAS(text("lab/run-title"), "Patch in corrupted → 1.2.v");
  press("lab/largest/0.1");
  press("detail/where");
  CHECK(shown("sweep")->rows.size() == tokens_of(*shown("sweep")).size());
  press("lab/back");
  const lab::ResultPtr paths = shown("sweep");
  CHECK(paths->spec.as<lab::Sweep>()->receivers.size() == 1);

  press("detail/watch");
  CHECK(state().scene.shows_lesson());
  CHECK(text("switched/edits") == "1.2.v replaced");
  const lab::TokenizedPrompts::Row row = lab::TokenizedPrompts(*run().model, paths->spec).rows()[0];
  CHECK(std::abs(run().trace.logits(0, row.members[0][0]) - run().trace.logits(0, row.members[1][0]) -
                 paths->rows[1].values[0]) < 1e-4);

  const Interventions edited = run().interventions;
  use_file(FileRequest::Kind::save_scene, (folder / "scene.json").string());
  work([](AppState& now) { actions::set_text(now, "other words", TextOrigin::user); });
  CHECK(run().interventions.edits.empty());
  use_file(FileRequest::Kind::open, (folder / "scene.json").string());
  CHECK(run().interventions == edited);
}

TEST_CASE_FIXTURE(LabUser, "estimates are marked until they are measured, and a wrong list says why") {
  open_tiny_model();
  open_page("sweep");
  press("lab/settings");
  choose(control(draw(screen), "lab/What").menu(), "Neurons");
  type_into("lab/Only", "1.*");
  type_into("lab/Without", "mlp.7");
  CHECK_HAS(text("banner/text"), "There is no mlp.7");
  choose(control(draw(screen), "lab/Method").menu(), "Estimate only");
  CHECK(std::ssize(sweep()->rows) == run().config().d_ff);
  CHECK_HAS(text("lab/map/conditions"), "estimated");
  CHECK_HAS(text("caption"), "poor");
  CHECK_HAS(text("detail/title"), "neuron.1.");
}

TEST_CASE_FIXTURE(LabUser, "the slider and a muted node change the circuit, which is then measured again") {
  open_tiny_model();
  open_page("circuit");
  press("lab/run");
  CHECK(text("faithfulness/value") == "Faithfulness 100%");
  const lab::ResultPtr whole = shown("circuit");
  press("circuit/mlp.0");
  CHECK(shown("circuit")->finished());
  CHECK(lab::Share::of(*shown("circuit")).mean != lab::Share::of(*whole).mean);
  press("circuit/mlp.0");
  CHECK(lab::Share::of(*shown("circuit")).mean == lab::Share::of(*whole).mean);
  const Drawing drawing = draw(screen);
  work(control(drawing, "circuit/edges").on_drag({control(drawing, "circuit/edges").rect.centre()}));
  CHECK(shown("circuit")->finished());
  CHECK(edges_of(*shown("circuit")).size() < edges_of(*whole).size());
}

TEST_CASE_FIXTURE(LabUser, "the map names the head whose muting changes the top word most") {
  work([](AppState& edited) { map_actions::open(edited); });
  press("map/effects");
  REQUIRE(results()[kHeadEffects]);
  const HeadEffects effects = *results()[kHeadEffects];
  CHECK(std::ssize(effects.measured) == effects.effects.size());
  for (const HeadId& head : effects.measured) {
    work([&](AppState& edited) { actions::toggle_mute(edited, head); });
    CHECK(std::abs(std::log(run().prediction.probabilities(0, effects.word) / effects.probability) -
                   effects.effects(0, head.index)) < 1e-3);
    work([&](AppState& edited) { actions::toggle_mute(edited, head); });
  }
  CHECK(text("map/head" + effects.measured[0].name() + "/effect/value") ==
        "→ " + percent(effects.probability * std::exp(effects.effects(0, effects.measured[0].index))));
}

TEST_CASE_FIXTURE(LabUser, "the Lab opens on a result, with its settings folded away") {
  work(Action(actions::set_text, "the old keys", TextOrigin::user));
  press("lab");
  CHECK(state().scene.inputs.input.text == "the old keys");
  REQUIRE(shown("sweep"));
  CHECK(shown("sweep")->finished());
  CHECK_FALSE(has_control("lab/Metric"));
  press("lab/settings");
  CHECK(has_control("lab/Metric"));

  const lab::ResultPtr first = shown("sweep");
  press("tab-explore");
  press("lab");
  CHECK(shown("sweep") == first);
}

TEST_SUITE_END();
