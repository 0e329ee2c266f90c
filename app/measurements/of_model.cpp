#include "app/measurements/measurements.hpp"
#include "app/state/guide.hpp"
#include "app/state/model_bundle.hpp"
#include "core/base/file.hpp"
#include "core/model/pytorch_export.hpp"

namespace llmx {
namespace {

/// An opening input stands for "the first example on which such heads exist".
DecidingGroup find_group(const Model& model, Input input, const Compute& compute) {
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

}  // namespace

bool has_skills(const Model& model) {
  return model.sandbox && model.sandbox->trained() && !sandbox::skills_of(model).empty();
}

sandbox::SkillScores score_skills(const Model& model, const Interventions& interventions, const Compute& compute) {
  return sandbox::SkillTest(model).score(*model.transformer, interventions, compute);
}

const sandbox::HeadRole* role_of(const Results& results, const HeadId& head) {
  const auto* roles = results[kRoles].get();
  return roles != nullptr ? &(*roles)[head.block * results.run->config().heads + head.index] : nullptr;
}

bool waits_for_example(const Scene& scene, const Model& model) {
  return scene.inputs.input.origin == TextOrigin::opening && !model.sandbox && model.name == scene.inputs.model.source;
}

const Measurement<sandbox::SkillScores> kPlainSkills{{}, [](const Situation& now) -> Request<sandbox::SkillScores> {
                                                       if (!has_skills(*now.model)) return {};
                                                       return {score_skills, now.model, Interventions()};
                                                     }};

const Measurement<sandbox::SkillScores> kSkills{
    {Lane::interactive, Meanwhile::last}, [](const Situation& now) -> Request<sandbox::SkillScores> {
      if (!has_skills(*now.model)) return {};
      const Interventions interventions = request_for(now.model, now.scene).interventions;
      if (interventions == Interventions()) return now.results[kPlainSkills].value;
      return {score_skills, now.model, interventions};
    }};

const Measurement<std::vector<sandbox::HeadRole>> kRoles{
    {}, [](const Situation& now) -> Request<std::vector<sandbox::HeadRole>> {
      if (!has_skills(*now.model) || now.scene.inputs.model.training == Training::previewing) return {};
      const auto find = [](const Model& model, const Compute& compute) {
        const sandbox::SkillTest test(model, sentences_for_roles(model.config()));
        return sandbox::find_head_roles(*model.transformer, test, compute);
      };
      return {find, now.model};
    }};

const Measurement<DecidingGroup> kDecidingGroup{
    {.shows_own_error = true}, [](const Situation& now) -> Request<DecidingGroup> {
      const auto input = waits_for_example(now.scene, *now.model) ? now.scene.inputs.input : now.scene.group_input;
      if (!input || now.model->sandbox) return {};
      return {find_group, now.model, *input};
    }};

const Measurement<std::optional<HeadId>> kActiveHead{
    {.needs_output_head = true}, [](const Situation& now) -> Request<std::optional<HeadId>> {
      const bool has_own_text =
          now.results.run.is_current() && (now.run->input.origin == TextOrigin::user || now.run->input.chat);
      const bool suits_model = !now.model->sandbox && !now.model->worked && !now.model->config().has_encoder();
      if (!now.state.work.wants_active_head || !has_own_text || !suits_model || now.scene.shows_map() ||
          now.scene.shows_lab())
        return {};
      return {find_active_head, now.run};
    }};

const Measurement<QuizResult> kQuiz{
    {.outlives_model = true, .shows_own_error = true}, [](const Situation& now) -> Request<QuizResult> {
      const std::optional<Question>& question = now.state.lesson->page(now.scene).question;
      if (!question || !question->settle) return {};
      const auto settle = [own = question->settle, model = now.model](const Model&, const std::string& words,
                                                                      const Answer& answer, const Compute& compute) {
        QuizResult result = own(answer, model, compute);
        result.question = words;
        return result;
      };
      if (!now.scene.stop()) {
        const auto given = now.scene.answers.find(now.scene.moment.step);
        if (given == now.scene.answers.end()) return {};
        return {settle, now.model, question->words, given->second};
      }
      // A stop's is settled once, and not on the model of the stop before, which stays until this one's has come.
      if (const auto quiz = now.results[kQuiz]; quiz && quiz->question == question->words) return quiz.value;
      if (!has_stop_model(now.state, now.results)) return {};
      return {settle, now.model, question->words, Answer()};
    }};

const Measurement<HeadEffects> kHeadEffects{{.meanwhile = Meanwhile::last_of_this_text, .needs_output_head = true},
                                            [](const Situation& now) -> Request<HeadEffects> {
                                              constexpr int kHeadsAtOnce = 8;
                                              if (!now.scene.map_view().shows_effects) return {};
                                              return {measure_head_effects, now.run, kHeadsAtOnce};
                                            }};

const Measurement<std::string> kCode{{.lane = Lane::files, .meanwhile = Meanwhile::last, .shows_own_error = true},
                                     [](const Situation& now) -> Request<std::string> {
                                       if (!now.scene.view.code) return {};
                                       const auto write = [](const Run& run, const fs::path& data, const Compute&) {
                                         make_folders(data.parent_path());
                                         write_pytorch_data(*run.model->transformer, run.trace, run.layer, data);
                                         return pytorch_program(run.config(), run.trace, run.layer, data);
                                       };
                                       return {write, now.run, now.storage.code_data};
                                     }};

// One takes half a minute, so going back to it is instant.
const Measurement<sandbox::Comparison> kComparison{
    {.kept = 12, .outlives_model = true}, [](const Situation& now) -> Request<sandbox::Comparison> {
      const Compare* shown = now.scene.compare();
      if (shown == nullptr) return {};
      const sandbox::Recipe recipe = sandbox::recipe_to_compare(now.scene.inputs.model.recipe);
      const auto& bundle = now.state.work.bundle;
      if (const auto carried = bundle ? bundle->comparison_for(shown->kind, recipe) : nullptr) return carried;
      return {sandbox::compare, shown->kind, recipe};
    }};

}  // namespace llmx
