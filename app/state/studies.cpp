#include "app/state/studies.hpp"

#include "app/state/actions.hpp"
#include "app/state/examples.hpp"
#include "app/state/luggage.hpp"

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
  const auto search = [&] { return lab::find_deciding_heads(*model.transformer, encode(model, input), compute); };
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
  return config.has_encoder() && chosen.stack != Stack::cross ? config.head(config.layers - 1, 0) : chosen;
}

}  // namespace

Studies::Studies(Background& background, Workshop& workshop)
    : workshop_(workshop),
      plain_skills_(background),
      skills_(background),
      roles_(background),
      group_(background),
      projection_(background),
      verdict_(background) {}

void Studies::update(Scene& scene, Results& results) {
  if (!results.run) return;
  update_skills(scene, results);
  update_roles(scene, results);
  update_group(scene, results);
  update_projection(scene, results);
  update_verdict(scene, results);
}

void Studies::update_skills(const Scene& scene, Results& results) {
  const ModelPtr& model = results.run->model;
  if (plain_skills_.wanted() != model) {
    results.skills = results.plain_skills = std::nullopt;
    plain_skills_.forget();
    skills_.forget();
  }
  if (!has_skills(*model)) return;
  plain_skills_.want(model, [model](const Compute& compute, const auto&) { return score(*model, {}, compute); });
  if (const auto plain = plain_skills_.current().value) results.plain_skills = *plain;

  const Interventions interventions = RunRequest::of(model, scene).interventions;
  if (interventions == Interventions()) {
    skills_.forget();
    results.skills = results.plain_skills;
    return;
  }
  const auto measure = [=](const Compute& compute, const auto&) { return score(*model, interventions, compute); };
  skills_.want({model, interventions}, measure, /*interrupt=*/false);
  if (const auto latest = skills_.latest().value) results.skills = *latest;
}

void Studies::update_roles(Scene& scene, Results& results) {
  const ModelPtr& model = results.run->model;
  results.roles = nullptr;
  if (!has_skills(*model) || scene.model.training == Training::previewing) {
    roles_.forget();
    return;
  }
  // Every head costs a run of its own, so many heads get fewer sentences each.
  const int sentences = model->config().heads * model->config().layers <= 16 ? sandbox::kTestSentences : 200;
  roles_.want(model, [=](const Compute& compute, const auto&) {
    return lab::find_head_roles(*model->transformer, sandbox::SkillTest(model->vocabulary, sentences), compute);
  });
  results.roles = roles_.current().value;
  results.role_sentences = sentences;

  if (!results.roles || scene.input.origin != TextOrigin::opening || !results.run_is_current) return;
  // The first skill that one head clearly carries; failing that, the first that any head can be shown to affect.
  for (const float least_drop : {0.15F, 0.0F}) {
    for (int skill = 0; skill < sandbox::kSkillCount; ++skill) {
      const lab::HeadRole* role = lab::head_for_skill(*results.roles, skill);
      if (role != nullptr && role->drop.at(skill) >= least_drop) return actions::demonstrate(scene, *role, skill);
    }
  }
}

void Studies::update_group(Scene& scene, Results& results) {
  const ModelPtr& model = results.run->model;
  const bool opening = scene.input.origin == TextOrigin::opening;
  const bool waits_for_example = opening && !model->sandbox && model->name == scene.model.source;
  if (waits_for_example) scene.group_input = scene.input;
  results.group = nullptr;
  results.finding_group = false;
  if (model->sandbox || !scene.group_input) {
    group_.forget();
    return;
  }
  const Input input = *scene.group_input;
  group_.want({model, input}, [=](const Compute& compute, const auto&) { return find_group(*model, input, compute); });
  const auto result = group_.current();
  results.group = result.value;
  results.finding_group = !result.key;
  if (!waits_for_example || !results.group) return;
  scene.input = results.group->input;
  actions::select(scene, head_to_show(model->config(), *results.group, scene.chosen()));
}

void Studies::update_projection(const Scene& scene, Results& results) {
  const Run& run = *results.run;
  const bool shown = scene.moment.step == 5 && scene.moment.beat() >= 4;
  if (!shown || results.model.training) {
    if (projection_.wanted() && projection_.wanted()->model != run.model) projection_.forget();
    results.projection = nullptr;
    return;
  }
  const RunRequest request{run.model, run.input, {}, run.layer, 0};
  projection_.want(
      request, [&workshop = workshop_, request, luggage = scene.luggage](const Compute& compute, const auto& publish) {
        const Model& model = *request.model;
        ProjectionStudy study{measure_variant(request, compute)};
        if (!model.config().output_is_square() || !model.config().output_projection) return study;
        RunRequest other = request;
        other.interventions.switches.output_projection = false;
        study.identity = measure_variant(other, compute);
        if (!model.sandbox || !model.sandbox->trained()) return study;

        sandbox::Recipe recipe = model.sandbox->recipe;
        recipe.output_projection = false;
        other = request;
        other.model = luggage ? luggage->model_for({.recipe = recipe}) : nullptr;
        if (!other.model) {
          if (!workshop.is_quick(recipe, compute)) return study;
          publish({study.as_trained, study.identity, std::nullopt, true});
          other.model = std::make_shared<const Model>(workshop.trained(recipe, compute));
        }
        study.trained_without = measure_variant(other, compute);
        return study;
      });
  results.projection = projection_.current().value;
}

void Studies::update_verdict(const Scene& scene, Results& results) {
  const int step = scene.moment.step;
  const auto found = scene.answers.find(step);
  results.verdict = nullptr;
  if (found == scene.answers.end()) {
    verdict_.forget();
    return;
  }
  const ModelPtr& model = results.run->model;
  verdict_.want({model, step, found->second},
                [step, model, answer = found->second](const Compute& compute, const auto&) {
                  return run_experiment(step, answer, model, compute);
                });
  results.verdict = verdict_.current().value;
  results.verdict_error = verdict_.current().error;
}

}  // namespace llmx
