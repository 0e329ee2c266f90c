#pragma once

#include "app/jobs/computed.hpp"
#include "app/state/events.hpp"

namespace llmx {

/// Runs the Lab's experiments and keeps them on disk, and makes the measurements that its pages show.
class LabJobs {
 public:
  /// With an empty folder, nothing is kept.
  LabJobs(JobGroup& jobs, fs::path folder);

  Events update(const AppState& state, Results& results);
  /// For when a run's file has been deleted.
  void list_runs_again() { ++changes_to_runs_; }

 private:
  using SpecKey = std::pair<ModelPtr, lab::ExperimentSpec>;

  void update_prompts(const AppState& state, Results& results);
  void update_checks(const AppState& state, Results& results);
  void update_experiment(const AppState& state, Results& results, Events& events);
  void update_circuit(const AppState& state, Results& results, Events& events);
  void update_watching(const AppState& state, const Results& results, Events& events);
  void update_weights(const AppState& state, Results& results);
  void update_heads(const AppState& state, Results& results);
  void update_edited_models(const AppState& state, Results& results);
  void update_runs(const AppState& state, Results& results);

  fs::path folder_;
  std::array<lab::PromptsPtr, 5> default_prompts_;  // for the sandbox, and for any other model
  int changes_to_runs_ = 0;
  Computed<ModelPtr, lab::ModelIdentity> identity_;
  Computed<SpecKey, PromptFindings> findings_;
  Computed<SpecKey, CheckedRows> checked_;
  Computed<lab::ResultPtr, lab::ExperimentResult> experiment_;
  Computed<lab::ResultPtr, lab::ExperimentResult> circuit_;
  Computed<WatchRequest, lab::WatchedEdit> watched_;
  Computed<ModelPtr, WeightsProgress> weights_;
  Computed<ModelPtr, std::vector<lab::Behaviour>> behaviours_;
  Computed<SpecKey, lab::ExperimentResult> profiles_;
  Computed<std::shared_ptr<const Run>, std::vector<std::pair<TokenId, float>>> promoted_;
  Computed<std::pair<ModelPtr, lab::HeadEdit>, std::vector<EditedModel>> edited_models_;
  Computed<int, std::vector<KeptRun>> runs_;
};

}  // namespace llmx
