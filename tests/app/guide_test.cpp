// The guided path, the worked model on screen, and what a step's question leaves behind.
#include "app/state/guide.hpp"

#include "app/formats/saved_session.hpp"
#include "app/formats/scene_file.hpp"
#include "app/state/weight_edits.hpp"
#include "app/views/report.hpp"
#include "core/base/json.hpp"
#include "tests/app/harness.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("guide");

namespace {

struct Learner : Harness {
  void go_to(std::string_view id) {
    perform([&](AppState& edited) { guide::go_to(edited, lesson().find_stop(id).value_or(StopId()).index); });
    session.advance(10);
  }
  void open(const std::string& source) {
    perform([&](AppState& edited) { edited.work.opening = source; });
  }
  void press(const std::string& id) {
    perform(click(draw(screen), id));
    session.advance(state().scene.stop() ? 10 : 0);
  }
  /// From the control's middle.
  void drag(const std::string& id, Vec2 by) {
    const Drawing drawing = draw(screen);
    perform(control(drawing, id).on_drag({control(drawing, id).rect.centre() + by}));
  }
  Json texts() { return Json::parse(describe_screen(draw(screen), 1, state(), results(), false, "", false))["texts"]; }
  std::string top_word() const { return output_label(run().model->vocabulary, run().prediction.top[0].id); }
  AppState after_restart() const {
    SavedSession(folder / "state.json").keep(state());
    AppState later = first_state();
    SavedSession(folder / "state.json").restore(later, true);
    return later;
  }

  Offscreen screen{1366, 768, 1};
};

}  // namespace

TEST_CASE_FIXTURE(Learner,
                  "the path leaves the learner's own work as it was, and undo goes back to a stop that was changed") {
  perform([](AppState& edited) {
    actions::set_text(edited, "the old keys", TextOrigin::user);
    actions::set_gain(edited, {0, 1}, 0.5F);
  });
  const Inputs own = state().scene.inputs;
  go_to("fill");
  press("w_o0/cell0.7");
  const WeightEdits filled = state().scene.inputs.model.edits;
  press("guide/continue");
  perform(Action::History::undo);
  CHECK(guide::current_stop(state())->id == "fill");
  CHECK(state().scene.inputs.model.edits == filled);
  perform(Action::History::redo);
  CHECK(after_restart().guide.own_inputs.value_or(Inputs()).input.text == "the old keys");
  press("tab-explore");
  CHECK(state().scene.inputs == own);
  CHECK(state().scene.moment == Moment());
  press("tab-guide");
  CHECK(guide::current_stop(state())->id == "neurons");
  press("lab");
  CHECK(state().scene.inputs == own);
}

TEST_CASE_FIXTURE(Learner, "a dragged word, query or score changes all that follows, as worked out on paper") {
  const auto share_of = [&](Index key) { return run().shown_layer().patterns[0](5, key); };
  go_to("position");
  drag("sentence/token2", {0, 400});
  CHECK(state().scene.inputs.input.text == "yesterday the near the dog cats");
  CHECK(top_word() == "was");

  go_to("arrows");
  drag("query", {-40, 150});
  const Matrix query = run().shown_layer()[Hook::q].row(5);
  REQUIRE(query(0, 1) < 0);
  CHECK(run().dots(5, 5) == query(0, 0) * 2 + query(0, 1) * -10);
  CHECK(top_word() == "was");
  drag("query", {0, 20});
  CHECK(run().interventions.edits.size() == 1);

  go_to("softmax");
  drag("score5", {1000, 0});
  const double others = 2 * std::exp(-4) + std::exp(-1) + std::exp(2) + std::exp(-3);
  CHECK(share_of(5) == doctest::Approx(std::exp(6) / (std::exp(6) + others)));
  CHECK(texts()["power5"] == "403.43");
  CHECK(top_word() == "was");
  press("guide/restart");
  CHECK(top_word() == "were");
}

TEST_CASE_FIXTURE(Learner,
                  "answers and a filled-in matrix are there on the way back and after a restart, until asked afresh") {
  go_to("puzzle");
  press("puzzle/word1");
  go_to("mixing");
  press("question/choice0");
  go_to("fill");
  press("w_o0/cell0.7");
  const WeightEdits filled = state().scene.inputs.model.edits;
  go_to("puzzle");
  CHECK(texts()["question/result/0"].get<std::string>().starts_with("Not this time."));
  CHECK(after_restart().guide.answers == state().guide.answers);
  CHECK(after_restart().guide.filled == filled);
  go_to("fill");
  CHECK(state().scene.inputs.model.edits == filled);
  go_to("mixing");
  CHECK(run().gain(0) == 0);
  press("question/again");
  go_to("mixing");
  CHECK(run().gain(0) == 1);
  CHECK(state().guide.answers.size() == 1);
}

TEST_CASE_FIXTURE(
    Learner, "the first screen needs no training, keeps the puzzle's answer to itself, and the last stop leads on") {
  go_to("start");
  CHECK(run().model->worked);
  CHECK(top_word() == "are");
  go_to("recap");
  press("guide/continue");
  CHECK(guide::current_stop(state())->id == "courses");
  CHECK(lesson().course("path").size() == 31);
}

TEST_CASE_FIXTURE(Learner,
                  "on the largest and the smallest, one head loses at any width, and each model leaves a point") {
  go_to("why-heads");
  const auto accuracy = [&] { return results()[kLandscape]->find(state().scene.view.task_recipe())->accuracy; };
  const std::size_t points = results()[kLandscape]->trials.size();
  CHECK(accuracy() > 0.7F);
  drag("task/heads", {-1000, 0});
  CHECK(accuracy() < 0.4F);
  drag("task/d_model", {1000, 0});
  CHECK(accuracy() < 0.4F);
  drag("task/d_model", {-1000, 0});
  press("task/afresh");
  CHECK(state().scene.view.task_recipe() == sandbox::extremes::recipe_for(1, 16, 1));
  CHECK(results()[kLandscape]->trials.size() == points + 3);

  // One head is enough for the sandbox's language, and Explore says why.
  press("tab-explore");
  perform([](AppState& edited) { actions::resize(edited, {.heads = 1}); });
  press("banner/why-heads");
  CHECK(state().scene.shows_beat("why-heads"));
}

TEST_CASE_FIXTURE(Learner, "a scene at any stop of version 0.2 opens on the same topic") {
  for (const std::string id :
       {"puzzle",  "machine", "tokens",   "embedding", "plane",  "position", "roles",     "projections",
        "dots",    "arrows",  "softmax",  "share",     "report", "heatmap",  "two-heads", "why-heads",
        "concat",  "mixing",  "identity", "fill",      "votes",  "lead",     "find",      "sizes",
        "neurons", "stream",  "norm",     "blocks",    "logits", "write",    "recap"}) {
    const bool is_trained =
        contains(std::array{"plane", "votes", "lead", "find", "sizes", "norm", "blocks", "write", "recap"}, id);
    const Json scene = {{"model", {{"source", is_trained ? "sandbox" : "worked"}}},
                        {"stop", id},
                        {"step", 5},
                        {"beat", "heads"},
                        {"text", "yesterday the keys near the dog"}};
    write_atomically(folder / "old.json",
                     Json{{"format", "llm-explorer-scene"}, {"format_version", 2}, {"scene", scene}}.dump());
    perform([&](AppState& edited) { adopt(edited, read_scene_file((folder / "old.json").string(), lesson())); });
    CHECK(lesson().page(state().scene).id == (id == "lead" ? "votes" : id));
    CHECK(texts().contains("lesson/title/0"));
    if (!is_trained) CHECK(top_word() == "were");
  }
}

TEST_CASE_FIXTURE(Learner, "a weight is edited on screen, undone, and kept in a scene and over a restart") {
  open(worked::kSource);
  CHECK(top_word() == "were");
  const Menu menu = control(draw(screen), "w_o0/cell0.7").menu();
  perform(menu.on_submit(" −2,5"));
  CHECK(run().model->transformer->weights.blocks[0].attention.output.weight.unpack()(0, 7) == -2.5F);
  CHECK(top_word() == "was");
  CHECK(texts()["w_o0/cell0.7"] == "−2.50");
  const WeightEdits edits = state().scene.inputs.model.edits;
  CHECK(after_restart().scene.inputs.model.edits == edits);

  write_scene(folder / "edited.json", state().scene, nullptr, lesson());
  CHECK(read_json_file(folder / "edited.json")["format_version"] == 3);
  perform(Action::History::undo);
  CHECK(top_word() == "were");
  perform([&](AppState& edited) { adopt(edited, read_scene_file((folder / "edited.json").string(), lesson())); });
  CHECK(top_word() == "was");

  for (const char* typed : {"", "abc", "1e999", "nan", "500"}) {
    perform(menu.on_submit(typed));
    CHECK(state().scene.inputs.model.edits == edits);
    CHECK(state().window.notice.value_or(Notice()).is_error);
  }
  perform(menu.on_submit("+1"));
  CHECK(state().scene.inputs.model.edits.empty());

  Json scene = read_json_file(folder / "edited.json");
  scene["scene"]["model"]["weights"][0]["row"] = 8;
  write_atomically(folder / "edited.json", scene.dump());
  CHECK_REFUSED(read_scene_file((folder / "edited.json").string(), lesson()), "no weight in row 8");
}

TEST_CASE_FIXTURE(Learner, "every weight of the worked model can be reached from some picture") {
  open(worked::kSource);
  std::set<std::string> tensors;
  for (auto rest = lesson().next_rest(lesson().start_of(kFirstStep)); rest; rest = lesson().next_rest(*rest)) {
    seek(*rest);
    for (const Tensor projection : {Tensor::w_q, Tensor::w_k, Tensor::w_v}) {
      perform([&](AppState& edited) { edited.scene.view.projection = projection; });
      for (const Control& cell : draw(screen).controls) {
        if (!cell.id.ends_with("/cell0.0") || !cell.menu) continue;
        AppState tried = state();
        cell.menu().on_submit("7").edit(tried);
        tensors.insert(tried.scene.inputs.model.edits.begin()->first.tensor);
      }
    }
  }
  // The second bias is 0, and has no picture.
  for_each_tensor(worked::config(), [&](const TensorSpec& spec) {
    CHECK_MESSAGE(tensors.contains(spec.name()) == (spec.part != "narrow.bias"), spec.name());
  });
}

TEST_CASE_FIXTURE(Learner, "a scene keeps a stop, and a side beat with its choices") {
  go_to("mixing");
  press("question/choice0");
  write_scene(folder / "stop.json", state().scene, nullptr, lesson());
  const Scene stop = read_scene_file((folder / "stop.json").string(), lesson()).deck.slides.at(0).scene;
  CHECK(stop.screen == state().scene.screen);
  CHECK(stop.inputs.interventions.gain({0, 0}) == 0);

  const auto read_written = [&](const std::string& fields) {
    write_atomically(folder / "short.json",
                     R"({"format": "llm-explorer-scene", "format_version": 2, "scene": {)" + fields + "}}");
    return read_scene_file((folder / "short.json").string(), lesson()).deck.slides.at(0).scene;
  };
  CHECK(read_written(R"("text": "the keys", "stop": "mixing")").inputs.model.is_worked());
  CHECK_THROWS_WITH(read_written(R"("text": "the keys", "stop": "mixing", "model": {"source": "sandbox"})"),
                    doctest::Contains("the stop's own"));

  seek(lesson().end_of("votes"));
  perform([](AppState& edited) { edited.scene.view.versus = {3, 4}; });
  write_scene(folder / "votes.json", state().scene, nullptr, lesson());
  const Scene votes = read_scene_file((folder / "votes.json").string(), lesson()).deck.slides.at(0).scene;
  CHECK(votes.moment == state().scene.moment);
  CHECK(votes.view == state().scene.view);
  CHECK(lesson().next_rest(lesson().end_of("project")) == lesson().end_of("sum"));
}

TEST_CASE_FIXTURE(Learner, "the votes on screen add up to the lead, follow a gain, and say what muting costs") {
  press("in-words");
  const auto row_of_head = [&](int head) { return results()[kVotes]->rows.at(head); };
  const int head = run().head;
  const float push = row_of_head(head).push;
  const float lead = results()[kVotes]->lead;
  const float cost = results()[kMutingCosts]->at({0, head});
  CHECK(push > 0.1F);

  perform([&](AppState& edited) { actions::set_gain(edited, {0, head}, 0); });
  CHECK(row_of_head(head).push == 0);
  CHECK(row_of_head(head).plain_push == push);
  CHECK(results()[kVotes]->lead == doctest::Approx(lead - cost).epsilon(1e-4));
  float sum = 0;
  for (const VoteRow& row : results()[kVotes]->rows) sum += row.push;
  CHECK(std::abs(sum - results()[kVotes]->lead) < 1e-3F);
  press("as-matrix");
  CHECK(state().scene.moment.beat == "project");
}

TEST_CASE_FIXTURE(Learner, "the arrows' shadows are the dot products, in any number of dimensions") {
  seek(lesson().end_of("arrows"));
  const Drawing drawing = draw(screen);
  const auto centre = [&](const std::string& id) {
    const auto found = std::ranges::find(drawing.elements, id, &Element::id);
    return found == drawing.elements.end() ? std::nullopt : std::optional(found->rect.centre());
  };
  // Shadows lie on the query's level line, so their places must be a linear function of the dot products.
  std::vector<Vec2> points;
  for (Index key = 0; key < run().length(); ++key) {
    if (const auto shadow = centre(fmt::format("key{}/shadow", key)))
      points.push_back({run().dots(run().length() - 1, key), shadow->x});
  }
  REQUIRE(points.size() == 7);
  std::ranges::sort(points, {}, &Vec2::x);
  for (const Vec2 point : points)
    CHECK(std::abs(point.y - mix(points.front().y, points.back().y, ramp(point.x, points.front().x, points.back().x))) <
          0.05F);
}

TEST_CASE_FIXTURE(Learner, "what a step's question sets up is gone in the next step, and after a restart") {
  const Inputs before = state().scene.inputs;
  for (int step = 1; step <= kLastStep; ++step) {
    CAPTURE(step);
    seek(lesson().at(step, 1));
    CHECK(state().scene.inputs.input == before.input);
    CHECK(state().scene.inputs.interventions == before.interventions);
    press("question/choice0");
    CHECK((step == kLastStep || state().scene.inputs != before));
    CHECK(after_restart().scene.inputs.input.text == before.input.text);
    CHECK(after_restart().scene.inputs.interventions == before.interventions);
  }
  press("question/again");
  CHECK(state().scene.view.sampling == Sampling());

  // What the learner changes afterwards stays, and an answer about another text is not shown.
  seek(lesson().at(kResidualStep, 1));
  press("question/again");
  press("question/choice0");
  perform([](AppState& edited) { actions::set_text(edited, "the old keys", TextOrigin::user); });
  CHECK_FALSE(texts().contains("question/result/0"));
  seek(lesson().at(kLastStep, 1));
  CHECK(state().scene.inputs.input.text == "the old keys");
  CHECK(run().switches().residual);
}

TEST_CASE_FIXTURE(Learner, "another size keeps the sentence, explains a tall matrix, and is not quizzed untrained") {
  const std::string sentence = state().scene.inputs.input.text;
  perform([](AppState& edited) { actions::resize(edited, {.heads = 1}); });
  CHECK(state().scene.inputs.input.text == sentence);
  CHECK(texts().dump().find("1 heads") == std::string::npos);
  perform([](AppState& edited) {
    actions::resize(edited, {.heads = 128});
    edited.scene.inputs.model.training = Training::never;
  });
  CHECK_HAS(texts()["banner/text/0"].get<std::string>(), "128 heads fill 128");
  CHECK_FALSE(texts().contains("question/heading"));
}

TEST_CASE_FIXTURE(Learner, "following a number shows softmax's power and total, and an output's terms by head") {
  const auto shown = [&](const std::string& id) { return parse_typed_number(texts().value(id, "")).value_or(NAN); };
  open(worked::kSource);
  perform([](AppState& edited) { edited.scene.view.inspected = {{{Tensor::pattern, 0, 0}, 5, 2}}; });
  CHECK(shown("inspector/power") == doctest::Approx(std::exp(2)).epsilon(1e-4));
  CHECK(shown("inspector/power") / shown("inspector/total") ==
        doctest::Approx(shown("inspector/result")).epsilon(1e-3));

  open(kSandboxSource);
  perform([](AppState& edited) { edited.scene.view.inspected = {{{Tensor::attn_out}, 3, 5}}; });
  float sum = shown("inspector/bias");
  for (int head = 0; head < run().config().heads; ++head) sum += shown(fmt::format("inspector/head{}", head));
  CHECK(std::abs(sum - shown("inspector/result")) < 1e-3F);
}

TEST_CASE_FIXTURE(Learner, "on the learner's own sentence, GPT-2 starts from a head that looks at a word") {
  const fs::path cached = cached_model("openai-community/gpt2");
  if (skip_if(cached.empty(), "GPT-2 is not in the Hugging Face cache")) return;
  perform([](AppState& edited) { actions::set_text(edited, "Then the giraffe ate my", TextOrigin::user); });
  CHECK(texts().contains("banner/gpt2/label"));
  open(cached.string());
  seek(lesson().end_of("softmax"));
  for (const char* text : {"Then the giraffe ate my", "My sister lives in Rome, the capital of", "1, 2, 3, 4,"}) {
    CAPTURE(text);
    perform([&](AppState& edited) { actions::set_text(edited, text, TextOrigin::user); });
    Index key = 0;
    run().shown_layer().patterns[run().head].row(run().length() - 1).maxCoeff(&key);
    CHECK(key > 0);
  }
  perform([](AppState& edited) { actions::select(edited, {7, 2}); });
  CHECK_HAS(texts()["caption/0"].get<std::string>(), "to the first token");
}

TEST_SUITE_END();
