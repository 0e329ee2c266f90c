#include "app/state/questions.hpp"

#include <fmt/ranges.h>

#include "app/state/actions.hpp"
#include "core/error.hpp"
#include "core/model/forward.hpp"

namespace llmx {
namespace {

constexpr const char* kLongWord = "butterflies";
constexpr Sampling kHot{2};

/// A word, and two that might lie near it. Each must be a single token to have a row.
std::array<std::string, 3> word_trio(const Model* model) {
  if (model == nullptr || model->sandbox) return {"was", "were", "is"};
  const auto is_whole = [&](const std::string& word) {
    return !model->vocabulary.tokenizer || model->vocabulary.encode(" " + word, false, false).size() == 1;
  };
  const std::array<std::string, 3> royal = {"king", "queen", "kings"};
  return std::ranges::all_of(royal, is_whole) ? royal : std::array<std::string, 3>{"man", "woman", "men"};
}

/// What the questions of steps 3 to 7 do to the model.
Interventions experiment_for(int step, const Answer& answer, const Config& config) {
  Interventions interventions;
  Switches& switches = interventions.switches;
  switches.position = step != 3;
  // Step 4 takes away what is special to the model: the mask, or else cross-attention, or else the scale.
  if (step == 4 && !config.has_encoder()) (config.causal ? switches.mask : switches.scale) = false;
  for (const HeadId& head : config.grid().all()) {
    if (step == 4 && head.stack == Stack::cross) interventions.set_gain(head, 0);
  }
  switches.residual = step != 7;
  if (step == 6) switches.activation = config.activation == Activation::relu ? Activation::gelu_tanh : Activation::relu;
  for (const HeadId& head : step == 5 ? answer.heads : std::vector<HeadId>()) interventions.set_gain(head, 0.5F);
  return interventions;
}

/// Falls back on the ids of a model that has no tokenizer.
std::vector<TokenId> spell(const Model& model, const std::string& word) {
  std::vector<TokenId> ids =
      model.vocabulary.tokenizer ? model.vocabulary.encode(" " + word, false, false) : std::vector<TokenId>{0};
  check_input(Config{.vocabulary = model.config().vocabulary}, ids);
  return ids;
}

Verdict count_pieces(const Model& model) {
  const std::vector<TokenId> ids = spell(model, kLongWord);
  std::vector<std::string> pieces;
  pieces.reserve(ids.size());
  for (const TokenId id : ids) pieces.push_back(token_label(model.vocabulary, id));
  return {ids.size() == 1 ? 0 : 1,
          {{"count", std::to_string(ids.size())}, {"pieces", fmt::format("{}", fmt::join(pieces, " "))}}};
}

Verdict compare_neighbours(const Model& model) {
  const auto words = word_trio(&model);
  const auto cosine = [&](const std::string& other) {
    return lab::embedding_similarity(*model.transformer, spell(model, words[0]).back(), spell(model, other).back());
  };
  const float first = cosine(words[1]);
  const float second = cosine(words[2]);
  return {first >= second ? 0 : 1,
          {{"first_cosine", fmt::format("{:.2f}", first)}, {"second_cosine", fmt::format("{:.2f}", second)}}};
}

Verdict intervene(int step, const Answer& answer, const ModelPtr& model, const Compute& compute) {
  if (!model->config().predicts()) throw Error("{}", model->missing_head());
  const Run run = make_run({model, answer.input, experiment_for(step, answer, model->config())}, compute, nullptr);
  const Candidate& before = run.plain_prediction.top[0];
  const Candidate& top = run.prediction.top[0];
  const float after =
      step == 8 ? sampling_chances(run.trace.logits, kHot)(0, before.id) : run.prediction.probabilities(0, before.id);
  const float moved = (run.prediction.probabilities - run.plain_prediction.probabilities).cwiseAbs().sum() / 2;
  bool first_is_right = top.id == before.id;
  const auto loss_of = [&](const Trace& trace) {
    return next_token_loss(*model->transformer, trace.prompt.ids, *trace.outputs.back(), compute).value_or(0);
  };
  const bool continues = model->config().is_causal(0);
  const bool asks_loss = step == 3 && continues;
  const double plain_loss = asks_loss ? loss_of(run.plain_trace) : 0;
  const double loss = asks_loss ? loss_of(run.trace) : 0;
  if (asks_loss) first_is_right = loss > 2 * plain_loss;
  if (step == 4 && continues) first_is_right = moved > 1e-4F;
  if (step == 8) first_is_right = after > before.probability / 2;
  return {first_is_right ? 0 : 1,
          {{"word", output_label(model->vocabulary, before.id)},
           {"before", percent(before.probability)},
           {"after", percent(after)},
           {"moved", percent(moved)},
           {"plain_loss", fmt::format("{:.2f}", plain_loss)},
           {"loss", fmt::format("{:.2f}", loss)},
           {"new_word", output_label(model->vocabulary, top.id)}}};
}

}  // namespace

std::string percent(double share) { return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0995 ? 1 : 0); }

Answer pose_question(const Results& results) {
  const Run& run = *results.run;
  const Group* group = results.group.get();
  if (group != nullptr && group->found && group->input == run.input) return {0, run.input, group->found->heads};
  return {0, run.input, {run.head_id(run.head)}};
}

Values question_values(const Answer& question, const Run& run) {
  std::vector<std::string> names;
  names.reserve(question.heads.size());
  for (const HeadId& head : question.heads)
    names.push_back(run.config().layers > 1 ? head.name() : std::to_string(head.index));
  const auto trio = word_trio(run.model.get());
  const bool is_relu = run.config().activation == Activation::relu;
  return {{"heads", fmt::format("{} {}", names.size() > 1 ? "heads" : "head", fmt::join(names, ", "))},
          {"word", run.config().predicts() ? output_label(run.model->vocabulary, run.plain_prediction.top[0].id) : ""},
          {"long_word", kLongWord},
          {"anchor", trio[0]},
          {"first", trio[1]},
          {"second", trio[2]},
          {"other_activation", is_relu ? "GELU" : "ReLU"}};
}

void stage_experiment(int step, const Answer& answer, const Model* model, Scene& scene) {
  const auto append = [&](const std::string& word) {
    if (!scene.input.ids) actions::set_text(scene, scene.input.text + " " + word, TextOrigin::listed);
  };
  if (step == 1) {
    append(kLongWord);
  } else if (step == 2) {
    append(word_trio(model)[0]);
    actions::seek(scene, {step, 1});
  } else if (step == 8) {
    scene.view.sampling = kHot;
    actions::seek(scene, {step, 1});
  } else {
    scene.interventions =
        experiment_for(step, answer, model != nullptr ? model->config() : scene.model.recipe.config(0));
  }
}

Verdict run_experiment(int step, const Answer& answer, const ModelPtr& model, const Compute& compute) {
  if (step == 1) return count_pieces(*model);
  return step == 2 ? compare_neighbours(*model) : intervene(step, answer, model, compute);
}

}  // namespace llmx
