#include "app/jobs/model_analyses.hpp"

#include "app/state/examples.hpp"
#include "app/state/guide.hpp"
#include "app/state/model_bundle.hpp"

namespace llmx {
namespace {

bool has_skills(const Model& model) { return model.sandbox && model.sandbox->trained() && model.vocabulary.tokenizer; }

sandbox::SkillScores score(const Model& model, const Interventions& interventions, const Compute& compute) {
  return sandbox::SkillTest(model.vocabulary).score(*model.transformer, interventions, compute);
}

Variant measure_variant(const RunRequest& request, const Compute& compute) {
  const Model& model = *request.model;
  Variant variant{std::make_shared<const Run>(make_run(request, compute, nullptr))};
  const Trace& trace = variant.run->trace;
  variant.loss = next_token_loss(*model.transformer, trace.prompt.ids, *trace.outputs.back(), compute);
  if (has_skills(model)) variant.skills = score(model, request.interventions, compute);
  return variant;
}

/// An opening input stands for "the first example on which such heads exist".
Group find_group(const Model& model, Input input, const Compute& compute) {
  const auto search = [&] { return find_deciding_heads(*model.transformer, encode(model, input), compute); };
  if (input.origin != TextOrigin::opening) return {input, search()};
  const std::span examples = examples_for(lab::reader_of(model));
  for (const Example& example : examples) {
    input = example_input(model, example, input.bos, TextOrigin::measured);
    // Few models are trained on pairs, so none opens on one.
    if (input.text.find(kPairSeparator) != std::string::npos ||
        std::ssize(encode(model, input).text()) > model.config().context)
      continue;
    if (auto found = search()) return {input, found};
  }
  return {example_input(model, examples[0], input.bos, TextOrigin::listed), std::nullopt};
}

/// Of the heads that decide, one from the layer that has most. An encoder-decoder opens on cross-attention.
HeadId head_to_show(const Config& config, const Group& group, HeadId chosen) {
  const std::vector<HeadId> heads = group.found ? group.found->heads : std::vector<HeadId>();
  const auto merit = [&](const HeadId& head) {
    return std::pair(head.stack == Stack::cross,
                     std::ranges::count(heads, head.sibling(0), [](const HeadId& other) { return other.sibling(0); }));
  };
  if (!heads.empty()) chosen = std::ranges::max(heads, {}, merit);
  return config.has_encoder() && chosen.stack != Stack::cross ? config.head(config.depth() - 1, 0) : chosen;
}

}  // namespace

ModelAnalyses::ModelAnalyses(JobGroup& jobs, SandboxTrainer& trainer)
    : trainer_(trainer),
      plain_skills_(jobs, Lane::background),
      skills_(jobs, Lane::interactive),
      roles_(jobs, Lane::background),
      group_(jobs, Lane::background),
      projection_(jobs, Lane::background),
      quiz_(jobs, Lane::background),
      stop_quiz_(jobs, Lane::background),
      active_head_(jobs, Lane::background) {}

Events ModelAnalyses::update(const AppState& state, Results& results) {
  Events events;
  if (!results.run) return events;
  update_skills(state, results);
  update_roles(state, results, events);
  update_group(state, results, events);
  update_projection(state, results);
  update_quiz(state, results);
  update_stop_quiz(state, results);
  update_active_head(state, results, events);
  results.analyses.error = first_failure(plain_skills_, skills_, roles_, projection_, active_head_);
  return events;
}

void ModelAnalyses::update_skills(const AppState& state, Results& results) {
  const ModelPtr& model = results.run->model;
  if (plain_skills_.wanted() != model) {
    results.analyses.skills = results.analyses.plain_skills = std::nullopt;
    plain_skills_.forget();
    skills_.forget();
  }
  if (!has_skills(*model)) return;
  plain_skills_.want(model, [model](const Compute& compute, const auto&) { return score(*model, {}, compute); });
  if (const auto plain = plain_skills_.current().value) results.analyses.plain_skills = *plain;

  const Interventions interventions = request_for(model, state.scene).interventions;
  if (interventions == Interventions()) {
    skills_.forget();
    results.analyses.skills = results.analyses.plain_skills;
    return;
  }
  const auto measure = [=](const Compute& compute, const auto&) { return score(*model, interventions, compute); };
  skills_.want({model, interventions}, measure, /*interrupt=*/false);
  if (const auto latest = skills_.latest().value) results.analyses.skills = *latest;
  if (!skills_.current().error.empty()) results.analyses.skills.reset();
}

void ModelAnalyses::update_roles(const AppState& state, Results& results, Events& events) {
  const ModelPtr& model = results.run->model;
  results.analyses.roles = nullptr;
  if (!has_skills(*model) || state.scene.inputs.model.training == Training::previewing) {
    roles_.forget();
    return;
  }
  // Every head costs a run of its own, so many heads get fewer sentences each.
  const int sentences = model->config().heads * model->config().depth() <= 16 ? sandbox::kTestSentences : 200;
  roles_.want(model, [=](const Compute& compute, const auto&) {
    return sandbox::find_head_roles(*model->transformer, sandbox::SkillTest(model->vocabulary, sentences), compute);
  });
  results.analyses.roles = roles_.current().value;
  results.analyses.role_sentences = sentences;

  if (!results.analyses.roles || state.scene.inputs.input.origin != TextOrigin::opening || !results.run.is_current())
    return;
  // The first skill that one head clearly carries; failing that, the first that any head can be shown to affect.
  for (const float least_drop : {0.15F, 0.0F}) {
    for (int skill = 0; skill < sandbox::kSkillCount; ++skill) {
      const sandbox::HeadRole* role = sandbox::head_for_skill(*results.analyses.roles, skill);
      if (role == nullptr || !role->demonstrations.at(skill) || role->drop.at(skill) < least_drop) continue;
      events.emplace_back(DemonstrationFound{*role, skill});
      return;
    }
  }
}

void ModelAnalyses::update_group(const AppState& state, Results& results, Events& events) {
  const ModelPtr& model = results.run->model;
  const bool opening = state.scene.inputs.input.origin == TextOrigin::opening;
  const bool waits_for_example = opening && !model->sandbox && model->name == state.scene.inputs.model.source;
  const std::optional<Input> wanted = waits_for_example ? state.scene.inputs.input : state.scene.group_input;
  if (wanted && !model->sandbox) {
    group_.want({model, *wanted}, [model, input = *wanted](const Compute& compute, const auto&) {
      return find_group(*model, input, compute);
    });
  } else {
    group_.forget();
  }
  results.analyses.group = group_.async();
  if (const Group* group = results.analyses.group.get(); group != nullptr && waits_for_example)
    events.emplace_back(
        DecidingHeadsFound{group->input, head_to_show(model->config(), *group, state.scene.inputs.chosen())});
}

void ModelAnalyses::update_projection(const AppState& state, Results& results) {
  const Run& run = *results.run;
  const bool shown = !state.scene.shows_map() && !state.scene.stop() &&
                     state.lesson->needs(state.scene.moment, Measurement::projection);
  if (!shown || results.model.training) {
    // Its work goes on for the way back, but its failure is no news elsewhere.
    if (projection_.wanted() && (projection_.wanted()->model != run.model || !projection_.current().error.empty()))
      projection_.forget();
    results.lesson.projection = nullptr;
    return;
  }
  const RunRequest request{run.model, run.input, {}, run.layer, 0};
  projection_.want(
      request, [&trainer = trainer_, request, bundle = state.work.bundle](const Compute& compute, const auto& publish) {
        const Model& model = *request.model;
        ProjectionComparison compared{measure_variant(request, compute)};
        if (!model.config().output_is_square() || !model.config().output_projection) return compared;
        RunRequest other = request;
        other.interventions.switches.output_projection = false;
        compared.identity = measure_variant(other, compute);
        if (!model.sandbox || !model.sandbox->trained()) return compared;

        sandbox::Recipe recipe = model.sandbox->recipe;
        recipe.output_projection = false;
        other = request;
        other.model = bundle ? bundle->model_for({.recipe = recipe}) : nullptr;
        if (!other.model) {
          if (!trainer.will_train(recipe, Training::automatic)) return compared;
          publish({compared.as_trained, compared.identity, std::nullopt, true});
          other.model = std::make_shared<const Model>(trainer.trained(recipe, compute));
        }
        compared.trained_without = measure_variant(other, compute);
        return compared;
      });
  results.lesson.projection = projection_.current().value;
}

void ModelAnalyses::update_quiz(const AppState& state, Results& results) {
  const int step = state.scene.moment.step;
  const auto found = state.scene.answers.find(step);
  const std::optional<Question>& question = state.lesson->chapter(step).question;
  if (question && found != state.scene.answers.end()) {
    const ModelPtr& model = results.run->model;
    quiz_.want({model, step, found->second},
               [settle = question->settle, model, answer = found->second](const Compute& compute, const auto&) {
                 return settle(answer, model, compute);
               });
  } else {
    quiz_.forget();
  }
  results.lesson.quiz = quiz_.async();
}

void ModelAnalyses::update_stop_quiz(const AppState& state, Results& results) {
  const Stop* stop = guide::current_stop(state);
  const ModelPtr& model = results.run->model;
  // Not the model of the stop before, which stays until this one's has come.
  const bool is_ready = is_choice(*model, state.scene.inputs.model) && (!model->sandbox || model->sandbox->trained());
  if (stop == nullptr || stop_quiz_.wanted() != stop->id) stop_quiz_.forget();
  if (stop != nullptr && stop->question && stop->question->settle && is_ready) {
    stop_quiz_.want(stop->id, [settle = stop->question->settle, model](const Compute& compute, const auto&) {
      return settle(model, compute);
    });
  }
  results.lesson.stop_quiz = stop_quiz_.async();
}

void ModelAnalyses::update_active_head(const AppState& state, const Results& results, Events& events) {
  const std::shared_ptr<const Run>& run = results.run.value;
  const bool is_pretrained = !run->model->sandbox && !run->model->worked;
  if (!state.work.wants_active_head || !results.run.is_current() || run->input.origin != TextOrigin::user ||
      !is_pretrained || !run->config().predicts() || run->config().has_encoder() || state.scene.shows_map() ||
      state.scene.shows_lab())
    return active_head_.forget();
  active_head_.want(run, [run](const Compute& compute, const auto&) { return find_active_head(*run, compute); });
  if (const auto found = active_head_.current().value) events.emplace_back(ActiveHeadFound{*found});
}

}  // namespace llmx
