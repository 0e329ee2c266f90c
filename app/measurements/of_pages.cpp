#include "app/measurements/measurements.hpp"
#include "core/sandbox/training.hpp"

namespace llmx {
namespace {

namespace extremes = sandbox::extremes;

ProjectionVariant measure_variant(const RunRequest& request, const Compute& compute) {
  const Model& model = *request.model;
  ProjectionVariant variant{share(make_run(request, compute, nullptr))};
  const Trace& trace = variant.run->trace;
  variant.loss = next_token_loss(*model.transformer, trace.prompt.ids, *trace.outputs.back(), compute);
  if (has_skills(model)) variant.skills = score_skills(model, request.interventions, compute);
  return variant;
}

}  // namespace

const Measurement<WordPlane> kPlane{kFollowsRun, [](const Situation& now) -> Request<WordPlane> {
                                      return {measure_plane, now.run,
                                              now.run->followed(now.scene.inputs.token, /*as_word=*/true)};
                                    }};

const Measurement<std::vector<Matrix>> kOverview{kFollowsRun, [](const Situation& now) -> Request<std::vector<Matrix>> {
                                                   return {measure_overview, now.run, now.scene.view.patterns};
                                                 }};

const Measurement<std::vector<HeadLink>> kLinks{
    kFollowsRun, [](const Situation& now) -> Request<std::vector<HeadLink>> {
      const auto find = [](const Run& run, Index from, Index to, const Compute& compute) {
        return find_links(*run.model->transformer, run.trace, run.head_id(0).stack, from, to, compute);
      };
      const Index from = now.run->followed(now.scene.inputs.token);
      return {find, now.run, from, linked_token(*now.run, from, now.scene.view.linked)};
    }};

const Measurement<VoteTable> kVotes{kFollowsPrediction, [](const Situation& now) -> Request<VoteTable> {
                                      return {measure_votes, now.run, now.scene.view.versus};
                                    }};

const Measurement<MutingCosts> kMutingCosts{
    {.meanwhile = Meanwhile::last_of_this_text}, [](const Situation& now) -> Request<MutingCosts> {
      if (!now.results[kVotes]) return {};
      return {measure_muting_costs, now.run, MutingRequest::of(*now.results[kVotes])};
    }};

const Measurement<SentenceAnswers> kSentenceAnswers{
    {Lane::interactive, Meanwhile::last}, [](const Situation& now) -> Request<SentenceAnswers> {
      if (!now.model->worked) return {};
      return {answer_worked_sentences, now.model, now.run->interventions};
    }};

const Measurement<ProjectionComparison> kProjection{
    {.kept = 1}, [](const Situation& now) -> Request<ProjectionComparison> {
      if (now.results.model.training) return {};
      const auto compare = [cache = now.storage.sandboxes, bundle = now.state.work.bundle](
                               const RunRequest& request, const Compute& compute, const auto& publish) {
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
          if (!sandbox::is_quick_to_train(recipe) && !cache.has(recipe)) return compared;
          publish({compared.as_trained, compared.identity, std::nullopt, true});
          other.model = share(cache.load_or_train(recipe, compute));
        }
        compared.trained_without = measure_variant(other, compute);
        return compared;
      };
      return {compare, RunRequest{now.model, now.run->input, {}, now.run->layer, 0}};
    }};

const Measurement<sandbox::History> kTrainingRecord{
    {.kept = 1}, [](const Situation& now) -> Request<sandbox::History> {
      const std::optional<sandbox::History>& history = now.model->sandbox;
      if (!history || !history->trained() || !history->snapshots.empty() || !now.scene.inputs.model.is_sandbox() ||
          !sandbox::is_quick_to_train(history->recipe))
        return {};
      const auto replay = [](const sandbox::Recipe& recipe, const Compute& compute) {
        sandbox::Trainer trainer(recipe, sandbox::make_curriculum(recipe.task, compute), compute,
                                 {.always_watches = true});
        trainer.run(compute);
        return trainer.history();
      };
      return {replay, history->recipe};
    }};

// Finished trials are kept on disk, so little is lost when the learner goes on.
const Measurement<extremes::Landscape> kLandscape{
    {.meanwhile = Meanwhile::last, .kept = 1, .outlives_model = true},
    [](const Situation& now) -> Request<extremes::Landscape> {
      // The one on screen, those that the learner has passed, and then one head and four on every seed.
      std::vector<sandbox::Recipe> recipes = {now.scene.view.task_recipe()};
      recipes.insert(recipes.end(), now.state.guide.tried.rbegin(), now.state.guide.tried.rend());
      for (int seed = 0; seed < extremes::kSeeds; ++seed) {
        for (const int heads : {1, View().task_heads})
          recipes.push_back(extremes::recipe_for(heads, View().task_width, seed));
      }
      const auto survey = [earlier = now.results[kLandscape].value, bundle = now.state.work.bundle,
                           cache = now.storage.sandboxes.folder()](const std::vector<sandbox::Recipe>& wanted,
                                                                   const Compute& compute, const auto& publish) {
        extremes::Landscape known = earlier ? *earlier : extremes::Landscape();
        if (bundle && bundle->extremes) known.add(*bundle->extremes);
        return extremes::survey(wanted, std::move(known), cache, compute, publish);
      };
      return {survey, recipes};
    }};

}  // namespace llmx
