#include "app/commands/commands.hpp"
#include "app/formats/scene_json.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/views/lesson/steps.hpp"
#include "app/views/parts/tensors.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/layout_checks.hpp"
#include "tests/support/experiments.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("views");

TEST_CASE_FIXTURE(Harness, "a decoder writes a row of cross-attention at a time, and a scene keeps what it wrote") {
  Offscreen screen(1600, 900, 1);
  perform([](AppState& edited) { edited.work.opening = fixture("families/t5").string(); });
  REQUIRE(run().is_cross());
  perform(click(draw(screen), "write-anew"));
  const Prompt start = run().trace.prompt;
  for (Index rows = 1; rows < 5; ++rows) {
    CHECK(run().shown_layer().patterns[0].rows() == rows);
    CHECK(run().shown_layer().patterns[0].cols() == std::ssize(start.source));
    session.advance(1);
    session.settle();
  }
  const std::vector<TokenId>& written = state().scene.inputs.input.decoder_ids;
  CHECK(std::vector(written.begin() + 1, written.end()) ==
        generate_greedily(*run().model->transformer, start, {}, 4, {}, compute));

  const Json saved = describe_scene(state().scene, folder.path());
  const Scene scene = read_scene(Fields(saved, "scene"), folder.path(), lesson());
  CHECK(scene.inputs.input == state().scene.inputs.input);
  CHECK(scene.inputs.chosen() == state().scene.inputs.chosen());
}

TEST_CASE_FIXTURE(Harness, "from the dot products to the gathering, cross-attention names its keys") {
  Offscreen screen(1600, 900, 1);
  perform([](AppState& edited) { edited.work.opening = fixture("families/t5").string(); });
  for (int beat = 2; beat < 6; ++beat) {
    seek(lesson().end_of(4, beat));
    const auto names_a_key = [](const Element& element) { return element.id.find("/keys/token") != std::string::npos; };
    CAPTURE(beat);
    CHECK(std::ranges::any_of(draw(screen).elements, names_a_key));
  }
}

TEST_CASE_FIXTURE(Harness, "in every beat a matrix has its true shape, or a break mark and still its longer side") {
  Offscreen screen(1366, 768, 1);
  int squeezed = 0;
  for (auto rest = lesson().next_rest(lesson().start_of(kFirstStep)); rest; rest = lesson().next_rest(*rest)) {
    seek(*rest);
    const Drawing drawing = draw(screen);
    for (const Figure& figure : drawing.figures) {
      if (!figure.matrix || figure.matrix->grid.rows() == 1 || rest->beat == "lens") continue;
      INFO(figure.id, " in ", std::string(rest->beat));
      const Grid& grid = figure.matrix->grid;
      const float shape = 1.0F * grid.cols() / grid.rows();
      const float drawn = figure.rect.w / figure.rect.h;
      if (drawn < 1.5F * shape && shape < 1.5F * drawn) continue;
      const auto marks_it = [&](const Element& mark) {
        return mark.id.ends_with("/break") && figure.rect.inset(-6).contains(mark.rect.centre());
      };
      // A head's slice has its mark on the whole, and a single row has no shape to keep.
      const bool is_slice = figure.matrix->ref && figure.matrix->ref->head != kAllHeads;
      if (is_slice) continue;
      CHECK(std::ranges::any_of(drawing.elements, marks_it));
      CHECK((shape > 1 ? drawn : 1 / drawn) > 1.4F);
      ++squeezed;
    }
  }
  CHECK(squeezed > 10);
}

TEST_CASE_FIXTURE(Harness, "a wider model has larger matrices, and key labels keep the word that is attended to") {
  Offscreen screen(1366, 768, 1);
  const auto place_of = [&](const std::string& id) {
    const Drawing drawing = draw(screen);
    const auto found = std::ranges::find(drawing.elements, id, &Element::id);
    REQUIRE_MESSAGE(found != drawing.elements.end(), id);
    return found->rect;
  };
  for (int head = 0; head < run().config().heads; ++head) {
    const auto weights = run().shown_layer().patterns[head].row(run().length() - 1);
    Index key = 0;
    weights.maxCoeff(&key);
    CHECK_FALSE(place_of(fmt::format("head{}/keys/token{}", head, key)).empty());
  }
  Rect before;
  for (const int d_model : {16, 64, 768}) {
    perform([&](AppState& edited) {
      actions::resize(edited, {4, d_model, 1, 1});
      edited.scene.inputs.model.training = Training::withheld;
    });
    const Rect weights = place_of("w_o/frame");
    CHECK(weights.w == doctest::Approx(weights.h));
    CHECK(weights.w > 1.04F * before.w);
    before = weights;
  }
  CHECK(before.w > 200);
}

TEST_CASE_FIXTURE(Harness, "the ribbons that gather values cross no text") {
  Offscreen screen(1280, 720, 1);
  for (const char* family : {"families/t5", "families/bert"}) {
    perform([&](AppState& edited) { edited.work.opening = fixture(family).string(); });
    seek(lesson().end_of("gather"));
    const Drawing drawing = draw(screen);
    int ribbons = 0;
    for (const Element& ribbon : drawing.elements) {
      if (!std::holds_alternative<Ribbon>(ribbon.shape)) continue;
      ++ribbons;
      for (const Element& text : drawing.elements) {
        const Rect shared = text.rect.intersect(ribbon.rect);
        if (std::holds_alternative<Text>(text.shape)) CHECK_MESSAGE(std::min(shared.w, shared.h) <= 0, text.id);
      }
    }
    CHECK(ribbons > 0);
  }
}

TEST_CASE_FIXTURE(Harness, "the bars of a head's prompts span all its effects, however few of them fit") {
  perform([](AppState& edited) { lab_actions::open_page(edited, "sweep"); });
  perform([&](AppState& edited) { lab_actions::start(edited, lab_actions::spec_of(edited, results(), "sweep")); });
  const lab::ResultPtr result = state().scene.lab.shown_run("sweep");
  REQUIRE(result);
  for (const int width : {1280, 1600, 1920}) {
    Offscreen screen(width, 720, 1);
    for (const lab::ResultRow& line : result->rows) {
      perform([&](AppState& edited) { actions::select(edited, head_of(line)); });
      float low = 0;
      float high = 0;
      for (std::size_t row = 0; row < line.values.size(); ++row) {
        low = std::min(low, result->effects(line)[row]);
        high = std::max(high, result->effects(line)[row]);
      }
      const Drawing drawing = draw(screen);
      const auto range = std::ranges::find(drawing.elements, "detail/range", &Element::id);
      REQUIRE(range != drawing.elements.end());
      CHECK(std::get<Text>(range->shape).text == fmt::format("{} to {}", short_number(low), short_number(high)));
    }
  }
}

TEST_CASE_FIXTURE(Harness, "masking, swapping and filling a word keep the rest of a pair of sentences") {
  perform([](AppState& edited) {
    edited.work.opening = fixture("families/bert").string();
    actions::set_text(edited, "the dog ||| a fox", TextOrigin::user);
  });
  perform(actions::swap_word(run(), 1, "[MASK]"));
  CHECK(state().scene.inputs.input.text == "[MASK] dog ||| a fox");
  CHECK(run().output_row == 1);
  perform(actions::append_token(run(), run().model->vocabulary.encode("a", false, false)[0]));
  CHECK(state().scene.inputs.input.text == "a dog ||| a fox");
}

TEST_CASE_FIXTURE(Harness, "every step's question is settled by the model, and only after an answer") {
  Offscreen screen(1600, 900, 1);
  const auto shows_result = [&] {
    return std::ranges::count(draw(screen).elements, "question/result/0", &Element::id) > 0;
  };
  for (int step = 1; step <= kLastStep; ++step) {
    CAPTURE(step);
    seek(lesson().at(step, 1));
    CHECK_FALSE(shows_result());
    perform(click(draw(screen), "question/choice0"));
    REQUIRE(results()[kQuiz].value != nullptr);
    CHECK(shows_result());
    // What is then on screen is the experiment itself.
    const bool kept_top = run().prediction.top[0].id == run().plain_prediction.top[0].id;
    if (step >= 5 && step <= 7) CHECK((results()[kQuiz]->right_choice == 0) == kept_top);
    if (step == 1 || step == 4) CHECK(results()[kQuiz]->right_choice == 1);  // an unknown word; one block
    if (step < kLastStep) perform(Action::History::undo);
  }
}

TEST_CASE_FIXTURE(Harness, "random use of the controls, without waiting for the jobs, always leaves a picture") {
  Offscreen screen(1280, 720, 1);
  Random random(15);
  const std::vector<std::string> sources = {kSandboxSource,
                                            fixture("gpt2-tiny").string(),
                                            fixture("sandbox-v1").string(),
                                            fixture("families/bert").string(),
                                            fixture("families/t5-gated").string(),
                                            fixture("families/t5").string(),
                                            fixture("families/qwen3").string(),
                                            fixture("families/roberta-classifier").string(),
                                            fixture("families/t5-encoder").string()};
  std::set<int> steps;
  for (int turn = 0; turn < 3000; ++turn) {
    session.update();
    const Drawing drawing = draw(screen);
    REQUIRE(std::ranges::all_of(drawing.elements, [](const Element& element) {
      return std::isfinite(element.rect.right() + element.rect.bottom());
    }));
    if (turn % 100 == 0) screen.render(drawing, theme.panel);
    steps.insert(state().scene.moment.step);

    const Control picked = drawing.controls.empty() ? Control() : random.pick(drawing.controls);
    const Pointer pointer{picked.rect.part({random.unit(), random.unit(), 0, 0}).centre(), {9, -9}, random.symmetric()};
    if (picked.tooltip) picked.tooltip(pointer.at);
    if (picked.menu && !picked.menu().items.empty()) session.dispatch(random.pick(picked.menu().items).action);
    const std::array handlers = {picked.on_click, picked.on_click, picked.on_drag, picked.on_wheel};
    const auto& handler = random.pick(handlers);
    if (handler) session.dispatch(handler(pointer));
    session.dispatch(picked.on_release);
    if (drawing.text_box && random.chance(0.5F)) session.dispatch(drawing.text_box->on_change("the keys"));
    if (random.chance(0.2F)) session.dispatch(random.pick(active_commands(state(), results())).action);
    if (random.chance(0.02F)) session.dispatch([&](AppState& edited) { edited.work.opening = random.pick(sources); });
    if (state().scene.inputs.model.recipe.d_model > 256)
      session.dispatch([](AppState& edited) { actions::adopt_recipe(edited, {}); });  // to stay quick
    session.end_gesture();
    session.advance(3 * random.unit());
  }
  CHECK(steps.size() == kLastStep + 1);
}

TEST_CASE_FIXTURE(Harness, "a real model's heatmap sets the first token aside, and pieces of a character show it") {
  const fs::path cached = cached_model("openai-community/gpt2");
  if (skip_if(cached.empty(), "GPT-2 is not in the Hugging Face cache")) return;
  perform([&](AppState& edited) { edited.work.opening = cached.string(); });
  perform([](AppState& edited) {
    actions::set_text(edited, "She said 早 and left the room, and then she came back", TextOrigin::user);
    actions::select(edited, {7, 2});
  });
  CHECK(run().tokens[3].label == "早 1/3");
  CHECK(run().tokens[5].label == "早 3/3");
  CHECK(run().tokens[6].label == "and");

  Offscreen screen(1366, 768, 1);
  const Drawing drawing = draw(screen);
  const auto heatmap = [&](const char* id) {
    return std::get<Heatmap>(std::ranges::find(drawing.elements, id, &Element::id)->shape);
  };
  const Matrix shares = run().shown_layer().patterns[2];
  REQUIRE(shares.col(0).mean() > 0.9F);
  CHECK(heatmap("pattern2").scale.limit < 0.2F);
  CHECK(heatmap("pattern2").grid.read() == shares);
  CHECK(heatmap("pattern2/first").grid.read() == shares.col(0));
}

TEST_SUITE_END();
