#pragma once

#include "app/jobs/computed.hpp"
#include "app/state/events.hpp"

namespace llmx {

/// Runs the Lab's experiments, and keeps them on disk.
class LabJobs {
 public:
  /// With an empty folder, nothing is kept.
  LabJobs(JobGroup& jobs, fs::path folder);

  Events update(const AppState& state, Results& results);

 private:
  void update_experiment(const AppState& state, Results& results, Events& events);
  void update_circuit(const AppState& state, Results& results, Events& events);
  void update_watching(const AppState& state, const Results& results, Events& events);

  fs::path folder_;
  Computed<lab::ResultPtr, lab::ExperimentResult> experiment_, circuit_;
  Computed<WatchRequest, lab::WatchedEdit> watched_;
};

}  // namespace llmx
