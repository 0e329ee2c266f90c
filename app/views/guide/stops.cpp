#include "app/views/courses/courses.hpp"
#include "app/views/guide/guide.hpp"
#include "app/views/lesson/pictures.hpp"
#include "app/views/worked/pictures.hpp"
#include "core/model/forward.hpp"
#include "core/sandbox/corpus.hpp"
#include "core/sandbox/training.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx {
namespace {

namespace pictures = worked_pictures;

constexpr const char* kPronounSentence = "tonight , after the flood , Priya saw that the coats are wet so";
constexpr const char* kExerciseSentence = "yesterday the dogs near cats";
/// Not the puzzle, whose answer is another.
constexpr const char* kFirstSentence = "today the dogs near the cat";
constexpr int kPronounSkill = 3;

/// Its picture needs only the sizes.
Inputs untrained_sandbox() {
  Inputs inputs = on_sandbox();
  inputs.model.training = Training::never;
  return inputs;
}

Interventions muting(int head) {
  Interventions interventions;
  interventions.set_gain({0, head}, 0);
  return interventions;
}

Interventions without(bool Switches::* part) {
  Interventions interventions;
  interventions.switches.*part = false;
  return interventions;
}

/// Of the worked model as it was built, whatever the learner has edited.
Run run_as_built(const char* text, const Interventions& interventions, const Compute& compute) {
  return make_run({std::make_shared<const Model>(worked::make_model()), on_worked(text).input, interventions}, compute,
                  nullptr);
}

/// The change is made once an answer is given. `judge` reads the right choice off the run with that change.
Question ask_after(const Interventions& change, int choices, const std::function<int(const Run&)>& judge) {
  const auto settle = [=](const Answer&, const ModelPtr&, const Compute& compute) {
    const Run run = run_as_built(worked::kSentence, change, compute);
    const auto word = [&](std::size_t rank) {
      return output_label(run.model->vocabulary, run.prediction.top[rank].id);
    };
    return QuizResult{
        judge(run), {{"first", word(0)}, {"second", word(1)}, {"chance", percent(run.prediction.top[0].probability)}}};
  };
  return {.choices = choices,
          .show = [change](const Answer&, const Model*, AppState& state) { state.scene.inputs.interventions = change; },
          .settle = settle};
}

int winning_word(const Run& run) { return run.prediction.top[0].id; }

/// The choices are: was and were; are and were; is and was.
int tying_pair(const Run& run) {
  const std::array<WordPair, 3> pairs = {
      {{worked::kWas, worked::kWere}, {worked::kAre, worked::kWere}, {worked::kIs, worked::kWas}}};
  const WordPair best = std::minmax(run.prediction.top[0].id, run.prediction.top[1].id);
  return static_cast<int>(std::ranges::find(pairs, best) - pairs.begin());
}

/// The first of the fact columns in which "cats" and "dog" differ.
int telling_column(const Run& run) {
  Index column = 0;
  (run.token_vectors.row(2) - run.token_vectors.bottomRows(1)).cwiseAbs().maxCoeff(&column);
  return static_cast<int>(column);
}

int fires_no_neuron(const Run& run) {
  return static_cast<int>(run.shown_layer()[Hook::mlp_post].bottomRows(1).maxCoeff() <= 0);
}

QuizResult settle_share(const Answer& /*answer*/, const ModelPtr& /*model*/, const Compute& compute) {
  const Run run = run_as_built(kExerciseSentence, {}, compute);
  const Index last = run.length() - 1;
  const Eigen::ArrayXf powers = run.scores.row(last).array().exp();
  const float share = run.shown_layer().patterns[0](last, last);
  return {.values = {{"power", number(powers[last])}, {"total", number(powers.sum())}, {"share", percent(share)}},
          .number = std::round(100 * share),
          .slack = 1.5F};
}

QuizResult settle_pronoun_head(const Answer& /*answer*/, const ModelPtr& model, const Compute& compute) {
  const sandbox::SkillTest test(model->vocabulary);
  std::vector<float> scores(model->config().heads);
  for (int head = 0; head < std::ssize(scores); ++head)
    scores[head] = test.score(*model->transformer, muting(head), compute).at(kPronounSkill);
  const auto head = static_cast<int>(std::ranges::min_element(scores) - scores.begin());
  return {head,
          {{"name", head},
           {"before", percent(test.score(*model->transformer, {}, compute).at(kPronounSkill))},
           {"after", percent(scores[head])}}};
}

/// Does a model run whose heads together are wider than its rows? If so, how wide is its output?
Question ask_about_wide_heads() {
  const sandbox::Recipe wide_heads{.heads = 8, .d_k = 16};
  const auto settle = [=](const Answer&, const ModelPtr& model, const Compute& compute) {
    const Transformer wide = sandbox::initial_transformer(wide_heads, model->config().vocabulary, compute);
    const Index width = make_trace(wide, {std::vector<TokenId>{0}}, compute).outputs.back()->cols();
    return QuizResult{width == wide_heads.d_model ? 2 : 1, {{"rows", wide.config.concat_width()}, {"width", width}}};
  };
  return {.choices = 3,
          .show = [=](const Answer&, const Model*, AppState& state) { state.scene.inputs.model.recipe = wide_heads; },
          .settle = settle};
}

Inputs with_blank_projection() {
  Inputs inputs = on_worked(worked::kSentence);
  inputs.model.edits = blank_projection();
  return inputs;
}

}  // namespace

std::vector<Page> guided_path() {
  const auto comparing = [corpus = sandbox::Corpus(sandbox::make_vocabulary())](const char* word, const char* rival) {
    return View{.versus = WordPair{corpus.id(word), corpus.id(rival)}};
  };
  using enum Page::Prediction;
  std::vector<Page> stops;
  const auto add = [&](int step, std::vector<Page> pages, std::string_view part = {}) {
    for (Page& page : pages) std::tie(page.step, page.part) = std::tie(step, part);
    append(stops, pages);
  };
  add(kPrologue,
      {{.id = "start", .draw = on_board<pictures::flow>, .inputs = on_worked(kFirstSentence), .prediction = in_picture},
       {.id = "puzzle",
        .draw = on_board<pictures::puzzle>,
        .prediction = in_picture,
        .question = ask_after({}, 4, winning_word)},
       {.id = "machine", .draw = on_board<pictures::flow>, .prediction = in_picture}});
  add(kTokensStep, {{.id = "tokens", .draw = on_board<pictures::tokens>}});
  add(kEmbeddingStep,
      {{.id = "embedding", .draw = on_board<pictures::embedding>, .question = ask_after({}, 3, telling_column)}});
  add(kPositionStep, {{.id = "position",
                       .draw = on_board<pictures::position>,
                       .question = ask_after(without(&Switches::position), 3, tying_pair)}});
  add(kAttentionStep,
      {{.id = "roles", .draw = on_board<pictures::roles>},
       {.id = "projections", .draw = on_board<pictures::projections>},
       {.id = "dots", .draw = on_board<pictures::dot_products>},
       {.id = "arrows", .draw = on_board<pictures::arrows>},
       {.id = "softmax", .draw = on_board<pictures::softmax>},
       {.id = "share",
        .draw = on_board<pictures::softmax_exercise>,
        .inputs = on_worked(kExerciseSentence),
        .question = Question{.kind = Question::Kind::percent, .settle = settle_share}},
       {.id = "report", .draw = on_board<pictures::report>},
       {.id = "heatmap", .draw = on_board<pictures::heatmap>},
       {.id = "scale", .draw = on_board<stop_pictures::scale>, .prediction = in_picture, .model = "random"},
       {.id = "two-heads", .draw = on_board<pictures::two_heads>}});
  add(kMixingStep,
      {{.id = "concat", .draw = on_board<pictures::concat>},
       {.id = "mixing", .draw = on_board<pictures::mixing>, .question = ask_after(muting(0), 3, tying_pair)},
       {.id = "identity",
        .draw = on_board<pictures::no_projection>,
        .question = ask_after(without(&Switches::output_projection), 4, winning_word)},
       {.id = "fill",
        .draw = on_board<pictures::mixing_exercise>,
        .inputs = with_blank_projection(),
        .needs = {&kSentenceAnswers},
        .question = Question{.kind = Question::Kind::sentences}}});
  add(kFeedForwardStep,
      {{.id = "neurons", .draw = on_board<pictures::neurons>, .question = ask_after(muting(1), 2, fires_no_neuron)}});
  add(kResidualStep, {{.id = "stream", .draw = on_board<pictures::stream>}});
  add(kPredictionStep, {{.id = "logits", .draw = on_board<pictures::logits>}});

  add(kMixingStep,
      {{.id = "averages", .draw = on_board<stop_pictures::averages>, .prediction = in_picture},
       {.id = "why-heads",
        .draw = on_board<side_beats::why_heads>,
        .prediction = of_other_models,
        .needs = {&kLandscape}},
       {.id = "sizes",
        .draw = on_board<stop_pictures::sizes>,
        .inputs = untrained_sandbox(),
        .prediction = of_other_models,
        .question = ask_about_wide_heads()}},
      "heads");

  add(kMixingStep,
      {{.id = "votes",
        .draw = on_board<stop_pictures::head_votes>,
        .inputs = on_sandbox(),
        .view = comparing("were", "was"),
        .needs = {&kVotes}},
       {.id = "find",
        .draw = on_board<stop_pictures::head_votes>,
        .inputs = on_sandbox(kPronounSentence),
        .view = comparing("she", "he"),
        .needs = {&kVotes},
        .question =
            Question{
                .kind = Question::Kind::search, .choices = sandbox::Recipe().heads, .settle = settle_pronoun_head}}},
      "trained");
  add(kPredictionStep,
      {{.id = "write",
        .draw = on_board<stop_pictures::writing>,
        .inputs = on_sandbox(),
        .prediction = in_picture,
        .needs = {&kWriting}}},
      "trained");
  add(kResidualStep,
      {{.id = "norm", .draw = on_board<stop_pictures::norm>, .inputs = on_sandbox()},
       {.id = "blocks",
        .draw = on_board<stop_pictures::blocks>,
        .inputs = on_sandbox(kTrainedSentence, {.layers = 2})}},
      "trained");
  add(kPredictionStep,
      {{.id = "recap", .draw = on_board<stop_pictures::recap>, .inputs = on_sandbox(kTrainedSentence, {.layers = 2})}},
      "trained");
  return stops;
}

}  // namespace llmx
