#include "app/jobs/measurer.hpp"
#include "app/measurements/of_lab.hpp"

namespace llmx {
namespace {

/// Of the heads that decide, one from the layer that has most. An encoder-decoder opens on cross-attention.
HeadId head_to_show(const Config& config, const DecidingGroup& group, HeadId chosen) {
  const std::vector<HeadId> heads = group.found ? group.found->heads : std::vector<HeadId>();
  const auto merit = [&](const HeadId& head) {
    return std::pair(head.stack == Stack::cross,
                     std::ranges::count(heads, head.sibling(0), [](const HeadId& other) { return other.sibling(0); }));
  };
  if (!heads.empty()) chosen = std::ranges::max(heads, {}, merit);
  return config.has_encoder() && chosen.stack != Stack::cross ? config.head(config.depth() - 1, 0) : chosen;
}

}  // namespace

Events suggestions(const AppState& state, const Results& results) {
  const Inputs& inputs = state.scene.inputs;
  if (state.work.steering && results[kSteering].is_current()) return {SteeringFound{*results[kSteering]}};
  if (const auto fit = results[kFit]; state.work.fitting && fit.is_current() && fit.value != state.window.fit)
    return {FitAdvanced{fit.value}};
  if (state.work.wants_sweep) {
    const LabView& lab = state.scene.lab;
    if (!state.scene.shows_lab() || lab.page != "sweep" || lab.shown_run("sweep") || state.work.experiment)
      return {SweepChecked{false}};
    if (results.run.is_current() && !results.run->config().predicts()) return {SweepChecked{false}};
    if (const auto findings = results[kFindings];
        findings.is_current() && results.run.is_current() && !results.model.training)
      return {SweepChecked{findings->problems.empty()}};
  }
  if (const auto head = results[kActiveHead]) return {ActiveHeadFound{*head}};
  if (const auto group = results[kDecidingGroup]; group && waits_for_example(state.scene, *results.run->model))
    return {DecidingHeadsFound{group->input, head_to_show(results.run->config(), *group, inputs.chosen())}};
  const auto roles = results[kRoles];
  if (!roles || inputs.input.origin != TextOrigin::opening || !results.run.is_current()) return {};
  // Another task opens on its own example.
  const std::optional<sandbox::History>& shown = results.run->model->sandbox;
  if (!inputs.model.recipe.task.is_language() || (shown && !shown->recipe.task.is_language())) return {};
  // The first skill that one head clearly carries; failing that, the first that any head can be shown to affect.
  for (const float least_drop : {0.15F, 0.0F}) {
    for (int skill = 0; skill < std::ssize(roles->front().drop); ++skill) {
      const sandbox::HeadRole* role = sandbox::head_for_skill(*roles, skill);
      if (role != nullptr && role->demonstrations.at(skill) && role->drop.at(skill) >= least_drop)
        return {DemonstrationFound{*role, skill}};
    }
  }
  return {};
}

}  // namespace llmx
