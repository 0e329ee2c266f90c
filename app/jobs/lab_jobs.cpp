#include "app/jobs/lab_jobs.hpp"

#include "app/measurements/of_lab.hpp"
#include "core/lab/experiment.hpp"

namespace llmx {

LabJobs::LabJobs(JobGroup& jobs, fs::path folder)
    : folder_(std::move(folder)),
      experiment_(jobs, Lane::background),
      circuit_(jobs, Lane::background),
      watched_(jobs, Lane::interactive) {}

Events LabJobs::update(const AppState& state, Results& results) {
  Events events;
  // An experiment waits for the model's run on the text, so it ends with that run's error.
  if (state.work.experiment && experiment_.wanted() != state.work.experiment && !results.run.pending &&
      !results.run.error.empty())
    return {ExperimentEnded{results.run.error}};
  if (!results.run) return events;
  update_experiment(state, results, events);
  update_circuit(state, results, events);
  update_watching(state, results, events);
  return events;
}

void LabJobs::update_experiment(const AppState& state, Results& results, Events& events) {
  if (!state.work.experiment) return experiment_.forget();
  const bool has_its_model = results.run.is_current() && !results.model.training;
  if (!has_its_model && experiment_.wanted() != state.work.experiment) return;
  experiment_.want(state.work.experiment, [model = results.run->model, start = state.work.experiment, folder = folder_](
                                              const Compute& compute, const auto& publish) {
    return run_and_keep(*model, *start, folder, compute, publish);
  });
  const auto result = experiment_.current();
  if (result.value && result.value != state.scene.lab.shown_run(result.value->spec.name()))
    events.emplace_back(ExperimentAdvanced{result.value});
  if (!result.error.empty() || (result.value && result.value->finished()))
    events.emplace_back(ExperimentEnded{result.error});
}

void LabJobs::update_circuit(const AppState& state, Results& results, Events& events) {
  const ModelPtr& model = results.run->model;
  const lab::ResultPtr shown = state.scene.lab.shown_run("circuit");
  results.circuit_error.clear();
  const bool waits = shown && !shown->finished() && lab::Circuit::has_all_scores(*shown) && !state.work.experiment &&
                     state.scene.shows_lab() && state.scene.lab.page == "circuit";
  if (!waits || !results[kIdentity] || !lab_actions::is_about(*shown, *model) || is_outdated(*shown, results))
    return circuit_.forget();
  circuit_.want(shown, [model, shown](const Compute& compute, const auto&) {
    lab::ExperimentResult result = *shown;
    lab::check_spec(result.spec, model->config());
    result.spec.kind().run(
        {lab::TokenizedPrompts(*model, result.spec, result.closed_rows()), result, compute, [](double) {}});
    result.progress = 1;
    return result;
  });
  results.circuit_error = circuit_.current().error;
  if (const auto measured = circuit_.current().value) events.emplace_back(ExperimentAdvanced{measured});
}

void LabJobs::update_watching(const AppState& state, const Results& results, Events& events) {
  if (!state.work.watching) return watched_.forget();
  watched_.want(*state.work.watching, [model = results.run->model, request = *state.work.watching](
                                          const Compute& compute, const auto&) {
    lab::check_spec(request.result->spec, model->config());
    return lab::edit_to_watch(*model, *request.result, request.result->rows.at(request.row), request.prompt, compute);
  });
  if (const auto result = watched_.current(); result.key)
    events.emplace_back(EditReady{result.value ? *result.value : lab::WatchedEdit(), result.error});
}

}  // namespace llmx
