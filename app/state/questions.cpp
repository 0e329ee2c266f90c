#include "app/state/questions.hpp"

#include <fmt/ranges.h>

#include "app/state/results.hpp"

namespace llmx {
namespace {

constexpr float kHalf = 0.5F;

Interventions halved(const std::vector<HeadId>& heads) {
  Interventions interventions;
  for (const HeadId& head : heads) interventions.set_gain(head, kHalf);
  return interventions;
}

}  // namespace

std::string percent(double share) { return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0995 ? 1 : 0); }

Answer pose_question(int /*step*/, const Results& results) {
  const Run& run = *results.run;
  const Group* group = results.group.get();
  if (group != nullptr && group->found && group->input == run.input) return {0, run.input, group->found->heads};
  return {0, run.input, {{run.layer, run.head}}};
}

Values question_values(int /*step*/, const Answer& question, const Run& run) {
  std::vector<std::string> names;
  names.reserve(question.heads.size());
  for (const HeadId& head : question.heads)
    names.push_back(run.config().layers > 1 ? head.name() : std::to_string(head.index));
  return {{"heads", fmt::format("{} {}", names.size() > 1 ? "heads" : "head", fmt::join(names, ", "))},
          {"word", token_label(run.model->vocabulary, run.plain_prediction.top[0].id)}};
}

void stage_experiment(int /*step*/, const Answer& answer, Scene& scene) { scene.interventions = halved(answer.heads); }

Verdict run_experiment(int step, const Answer& answer, const ModelPtr& model, const Compute& compute) {
  const Run run = make_run({model, answer.input, halved(answer.heads)}, compute, nullptr);
  const Candidate& before = run.plain_prediction.top[0];
  const Candidate& after = run.prediction.top[0];
  Verdict verdict{after.id == before.id ? 0 : 1, question_values(step, answer, run)};
  verdict.values.merge(Values{{"before", percent(before.probability)},
                              {"after", percent(run.prediction.probabilities(0, before.id))},
                              {"new_word", token_label(model->vocabulary, after.id)}});
  return verdict;
}

}  // namespace llmx
