#pragma once

#include "core/lab/results/result.hpp"

/// Running an experiment. experiments/kinds.hpp lists the kinds, each of which has a folder beside it.
namespace llmx::lab {

/// Throws an Error for settings that cannot go together, or that this model cannot follow.
void check_spec(const ExperimentSpec& spec, const Config& config);

/// Is shown the result after each piece of work.
using ResultListener = std::function<void(const ExperimentResult&)>;

/// Does what is left to do of it, and gives the same numbers however often it was stopped on the way. Throws an Error
/// that names the rows that cannot be used.
void run_experiment(const Model& model, ExperimentResult& result, const Compute& compute,
                    const ResultListener& on_progress = {});

struct Listeners {
  ResultListener on_progress = {};
  /// Is shown the result once its prompts have been checked, before any head is changed.
  ResultListener on_warnings = {};
  /// Is told about how many seconds the rest will take, before it starts.
  std::function<void(double)> on_duration = {};
};
/// The same, for a caller that has the model's ModelIdentity already.
void run_experiment(const Model& model, const ModelIdentity& identity, ExperimentResult& result, const Compute& compute,
                    const Listeners& listeners);

/// One row of an experiment on one prompt, as a text and interventions that any pass can run.
struct WatchedEdit {
  std::string text;
  Interventions interventions;
};
WatchedEdit edit_to_watch(const Model& model, const ExperimentResult& result, const ResultRow& row, std::size_t prompt,
                          const Compute& compute);

}  // namespace llmx::lab
