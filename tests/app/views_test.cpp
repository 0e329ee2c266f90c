#include "app/state/commands.hpp"
#include "app/state/files/scene_json.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/views/lesson/steps.hpp"
#include "app/views/parts/tensors.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/layout_checks.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("views");

namespace {

AppState two_layer_state() {
  AppState state = first_state();
  state.scene.inputs.model.source = fixture("gpt2-tiny").string();
  state.scene.inputs.input = {"the cat", std::nullopt, true, TextOrigin::user};
  state.scene.inputs.layer = 1;
  state.scene.inputs.head = 2;
  state.scene.inputs.interventions.set_gain({0, 1}, 0.3F);
  state.scene.inputs.interventions.set_gain({1, 2}, 1.6F);
  return state;
}

/// How much of it can be seen, from 0 to 1.
float presence(const Element& element) {
  const Rect seen = element.rect.inset(-0.5F).intersect(element.clip);
  return seen.empty() ? 0 : element.opacity * std::min(1.0F, std::min(seen.w, seen.h) / 8);
}

/// An element that is on its way out has a suffix, since its id may already be in use again.
std::multimap<std::string, const Element*> by_id(const Drawing& drawing) {
  std::multimap<std::string, const Element*> elements;
  for (const Element& element : drawing.elements)
    elements.emplace(element.id.substr(0, element.id.find('@')), &element);
  return elements;
}

/// Whatever can be seen in one frame must be nearly where it is in the other, and nearly as visible.
void check_follows(const Drawing& a, const Drawing& b, const std::string& place, Faults& faults) {
  constexpr float kLongestMove = 24;
  const auto others = by_id(b);
  for (const auto& [id, element] : by_id(a)) {
    // Running figures change their digits, and so their width, as they count.
    if (presence(*element) < 0.35F || id.starts_with("caption") || id.find("/numbers") != std::string::npos) continue;
    const auto [first, last] = others.equal_range(id);
    const bool followed = std::any_of(first, last, [&](const auto& entry) {
      const Rect& from = element->rect;
      const Rect& to = entry.second->rect;
      const float moved = std::max({std::abs(to.x - from.x), std::abs(to.y - from.y),
                                    std::abs(to.right() - from.right()), std::abs(to.bottom() - from.bottom())});
      return moved < kLongestMove && std::abs(entry.second->opacity - element->opacity) < 0.35F;
    });
    if (!followed) faults.add("jumps: " + id, place);
  }
}

}  // namespace

TEST_CASE_FIXTURE(Harness, "elements move without jumps through every step and from each step to the next") {
  constexpr float kFrame = 1.0F / 60;
  Offscreen screen(1600, 900, 1);
  const Canvas canvas(screen.fonts(), theme);
  const auto stage = [&] {
    return draw_moment({state(), results(), lesson_text}, canvas, {0, 0, 980, 690}, state().scene.moment);
  };
  seek(lesson().start_of(kFirstStep));
  perform(actions::toggle_play);

  Faults faults;
  Drawing before = stage();
  while (session.playing()) {
    const Moment earlier = state().scene.moment;
    session.advance(kFrame);
    const bool new_beat = state().scene.moment.beat_end() != earlier.beat_end();
    if (new_beat) session.settle();
    Drawing now = stage();
    const std::string place = fmt::format("step {} beat {} time {:.3f}", state().scene.moment.step,
                                          state().scene.moment.beat, state().scene.moment.progress);
    check_follows(before, now, place, faults);
    check_follows(now, before, place, faults);
    before = std::move(now);
  }
  CHECK(state().scene.moment == lesson().at(kLastStep, 1));
  CHECK_MESSAGE(faults.report().empty(), faults.report());
}

TEST_CASE_FIXTURE(Harness, "each step begins by moving something that the step before ended with") {
  Offscreen screen(1600, 900, 1);
  const Canvas canvas(screen.fonts(), theme);
  for (int step = kFirstStep + 1; step <= kLastStep; ++step) {
    seek(lesson().at(step, 0.01F));
    const auto at = [&](Moment moment) {
      return draw_moment({state(), results(), lesson_text}, canvas, {0, 0, 980, 690}, moment);
    };
    const Drawing ending = at(lesson().at(step - 1, 1));
    const auto carried = [&](const Element& element) {
      return (element.travels || std::holds_alternative<Heatmap>(element.shape)) &&
             std::ranges::count(ending.elements, element.id, &Element::id) > 0;
    };
    CAPTURE(step);
    CHECK(std::ranges::any_of(at(lesson().end_of(step, 0)).elements, carried));
  }
}

TEST_CASE("seeking gives the same picture as playing") {
  Harness played(two_layer_state());
  played.seek(played.lesson().start_of(kFirstStep));
  played.perform(actions::toggle_play);
  Offscreen screen(1280, 720, 1);
  const auto picture = [&](const Harness& harness) {
    return screen.render(harness.draw(screen), harness.theme.panel).pixels;
  };
  while (played.session.playing()) {
    for (int frame = 0; frame < 100; ++frame) played.session.advance(0.173F);
    played.session.settle();
    // It comes from elsewhere in the lesson, and knows only where the other one is now. Both show the Pause button.
    Harness sought(two_layer_state());
    sought.seek(played.state().scene.moment);
    sought.perform([&](AppState& edited) { edited.playback = played.state().playback; });
    CAPTURE(played.state().scene.moment.step);
    CHECK((picture(played) == picture(sought)));
  }
}

TEST_CASE("the inspector's sums equal the trace, for every family, matrix and switch") {
  Random random(13);
  std::set<Tensor> seen;
  for (const std::string name : {"gpt2-tiny", "families/bert", "families/distilbert-classifier", "families/t5",
                                 "families/t5-gated", "families/llama", "families/qwen3", "families/gpt-neox"}) {
    AppState start = two_layer_state();
    start.scene.inputs.model.source = fixture(name).string();
    start.scene.inputs.interventions = {};
    if (name.find("t5") != std::string::npos) start.scene.inputs.input.decoder_ids = {0, 9, 31};
    Harness harness(start);
    const Config config = harness.run().config();
    for (int variant = -1; variant <= std::ssize(kSwitches); ++variant) {
      harness.perform([&](AppState& edited) {
        Switches& switches = edited.scene.inputs.interventions.switches = {};
        if (variant == std::ssize(kSwitches)) switches.activation = Activation::relu;
        if (variant >= 0 && variant < std::ssize(kSwitches)) switches.*kSwitches.at(variant).field = false;
        const int layer = (variant + 2) % config.layers;
        actions::show_layer(edited, layer);
        edited.scene.inputs.interventions.set_gain(config.head(layer, 2), 1.6F);
        std::vector<Edit>& edits = edited.scene.inputs.interventions.edits = {};
        for (const Hook hook : {Hook::resid_pre, Hook::k, Hook::z, Hook::attn_out, Hook::mlp_post, Hook::resid_post}) {
          const Site site{config.head(layer, 0), hook};
          if (variant % 2 == 0 && site.exists_in(config))
            edits.push_back(
                {site, 0.5F, std::make_shared<const Matrix>(random_matrix(random, 2, site.columns(config).count)), 1});
        }
      });
      const auto run = harness.results().run.value;
      for (std::size_t tensor = 0; tensor < kTensorNames.size(); ++tensor) {
        TensorRef ref{static_cast<Tensor>(tensor), run->layer};
        if ((ref.tensor >= Tensor::dots && ref.tensor <= Tensor::pattern) || ref.tensor == Tensor::contribution ||
            ref.tensor == Tensor::distance_bias)
          ref.head = run->head;
        if (!is_available(*run, ref)) continue;
        seen.insert(ref.tensor);
        const Grid grid = view_of(run, ref, harness.theme).grid;
        for (int trial = 0; trial < 6; ++trial) {
          const CellRef cell{ref, random.below(static_cast<int>(grid.rows())),
                             random.below(static_cast<int>(grid.cols()))};
          const Arithmetic arithmetic = explain(run, cell).value_or(Arithmetic{.rule = "absent", .result = NAN});
          const double traced = grid.at(cell.row, cell.col);
          INFO(name, " variant ", variant, " ", kTensorNames.at(tensor), ": ", arithmetic.result, " against ", traced);
          CHECK((arithmetic.result == traced || std::abs(arithmetic.result - traced) < 1e-4 * (1 + std::abs(traced))));
          CHECK(harness.lesson_text.has("inspector." + arithmetic.rule));
        }
      }
    }
  }
  CHECK(seen.size() == kTensorNames.size());
}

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
  perform([](AppState& edited) { lab_actions::open_page(edited, LabPage::sweep); });
  perform(
      [&](AppState& edited) { lab_actions::start(edited, lab_actions::plan_of(edited, results(), lab::Kind::sweep)); });
  const lab::ResultPtr record = state().scene.lab.shown_run(lab::Kind::sweep);
  REQUIRE(record);
  for (const int width : {1280, 1600, 1920}) {
    Offscreen screen(width, 720, 1);
    for (const lab::ResultRow& line : record->lines) {
      perform([&](AppState& edited) { actions::select(edited, line.heads[0]); });
      float low = 0;
      float high = 0;
      for (std::size_t row = 0; row < line.values.size(); ++row) {
        low = std::min(low, record->effect(line, row));
        high = std::max(high, record->effect(line, row));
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

TEST_CASE("clicking inputs leads from a logit back to the embedding table, with the inputs lit on the way") {
  Harness harness(two_layer_state());
  Offscreen screen(1600, 900, 1);
  harness.seek(harness.lesson().end_of("logits"));
  harness.perform(click(harness.draw(screen), "logits"));
  std::set<Tensor> passed;
  for (int hop = 0; hop < 60 && !passed.contains(Tensor::embedding_table); ++hop) {
    const Drawing drawing = harness.draw(screen);
    const Tensor tensor = harness.state().scene.view.inspected.back().matrix.tensor;
    CAPTURE(static_cast<int>(tensor));
    CHECK(std::ranges::any_of(drawing.elements,
                              [](const Element& element) { return element.id.find("/lit") != std::string::npos; }));
    passed.insert(tensor);
    // At an add, take the way through the sub-layer.
    const bool adds = tensor == Tensor::resid_mid || tensor == Tensor::resid_post;
    std::string term = adds ? "inspector/term1/left" : "inspector/term0/left";
    if (std::ranges::count(drawing.controls, term, &Control::id) == 0)
      term = "inspector/term1/left";  // the bias came first
    if (tensor != Tensor::embedding_table) harness.perform(click(drawing, term));
  }
  for (const Tensor tensor : {Tensor::mlp_pre, Tensor::z, Tensor::pattern, Tensor::q, Tensor::embedding_table})
    CHECK(passed.contains(tensor));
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
    REQUIRE(results().lesson.quiz.value != nullptr);
    CHECK(shows_result());
    // What is then on screen is the experiment itself.
    const bool kept_top = run().prediction.top[0].id == run().plain_prediction.top[0].id;
    if (step >= 5 && step <= 7) CHECK((results().lesson.quiz->right_choice == 0) == kept_top);
    if (step == 1 || step == 4) CHECK(results().lesson.quiz->right_choice == 1);  // an unknown word; one block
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

TEST_SUITE_END();
