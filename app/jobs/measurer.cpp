#include "app/jobs/measurer.hpp"

#include "app/measurements/of_lab.hpp"

namespace llmx {
namespace {

/// One that reads another's value comes after it.
std::vector<const AnyMeasurement*> needs_of(const AppState& state, const Model& model) {
  std::vector<const AnyMeasurement*> needs = {
      &kPlainSkills, &kSkills,     &kRoles,        &kDecidingGroup, &kActiveHead,  &kQuiz,    &kHeadEffects,
      &kCode,        &kComparison, &kIdentity,     &kFindings,      &kCheckedRows, &kWeights, &kBehaviours,
      &kProfiles,    &kPromoted,   &kEditedModels, &kRuns,          &kReply,       &kChoice,  &kCost,
      &kSteering,    &kFit,        &kMarked,       &kScan,          &kReplySet};
  const Lesson& lesson = *state.lesson;
  const Scene& scene = state.scene;
  const auto add = [&](const Page& page) { append(needs, page.needs); };
  if (scene.stop()) add(lesson.page(scene));
  if (scene.shows_lab() && scene.lab.page == "head") needs.insert(needs.begin(), &kOwnDirections);
  if (!scene.shows_lesson()) return needs;
  add(lesson.page(scene.moment, model));
  // A beat is also on screen while the next one moves out of it.
  add(lesson.page(lesson.previous_rest(scene.moment).value_or(scene.moment), model));
  return needs;
}

}  // namespace

void Measurer::Slot::follow(const AnyRequest& request, const MeasurementRules& rules, bool has_same_text,
                            Async<AnyValue>& shown) {
  const auto show = [&](const AnyValue& value) {
    job.forget();
    shown = {value ? std::make_shared<const AnyValue>(value) : nullptr};
  };
  if (request.at_hand) return show(request.at_hand);
  if (!request.work) return show(finished.empty() ? nullptr : finished.back().second);
  for (const auto& [earlier, value] : finished) {
    if (earlier == request) return show(value);
  }
  const bool may_stand_in =
      rules.meanwhile == Meanwhile::last || (rules.meanwhile == Meanwhile::last_of_this_text && has_same_text);
  if (!may_stand_in && job.wanted() != request) show(nullptr);
  // One that publishes as it goes is long, and does not hold up the next, unless it follows a drag.
  const bool follows_drag = rules.lane == Lane::interactive && may_stand_in;
  job.want(request, request.work, /*interrupt=*/request.publishes && !follows_drag);

  const bool is_done = !job.busy();
  const auto latest = job.latest();
  shown = {latest.key ? latest.value : shown.value, latest.key == request ? latest.error : "", latest.key != request};
  if (rules.kept == 0 || !is_done || !shown.is_current()) return;
  if (finished.size() == rules.kept) finished.erase(finished.begin());
  finished.emplace_back(request, *shown);
}

void Measurer::update(const AppState& state, Results& results) {
  const std::shared_ptr<const Run>& run = results.run.value;
  const std::shared_ptr<const Run> before = std::exchange(run_, run);
  // The worked model stays the same model while its weights are edited.
  const bool has_same_model =
      run && before && (run->model == before->model || (run->model->worked && before->model->worked));
  const bool has_same_text =
      has_same_model && run->trace.prompt == before->trace.prompt && run->length() == before->length();
  const std::vector<const AnyMeasurement*> needs =
      run ? needs_of(state, *run->model) : std::vector<const AnyMeasurement*>();
  for (auto& [measurement, slot] : slots_) {
    const bool is_outdated = !has_same_model && !measurement->rules.outlives_model;
    if (is_outdated) slot.finished.clear();
    if (is_outdated || !contains(needs, measurement))
      slot.follow({}, measurement->rules, false, results.measured[measurement]);
  }

  results.measurement_error.clear();
  for (const AnyMeasurement* measurement : needs) {
    const MeasurementRules& rules = measurement->rules;
    if (rules.needs_output_head && !run->config().predicts()) continue;
    Async<AnyValue>& shown = results.measured[measurement];
    slots_.try_emplace(measurement, jobs_, rules.lane)
        .first->second.follow(measurement->request({state, state.scene, results, storage_, run, run->model}), rules,
                              has_same_text, shown);
    if (results.measurement_error.empty() && !rules.shows_own_error) results.measurement_error = shown.error;
  }
}

}  // namespace llmx
