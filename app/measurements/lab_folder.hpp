#pragma once

#include "app/state/lab/lab_view.hpp"

/// What the Lab keeps in the user's folder of runs.
namespace llmx {

/// A run is kept under its experiment's id, so the same experiment goes on where it stopped.
lab::ExperimentResult run_and_keep(const Model& model, lab::ExperimentResult result, const fs::path& folder,
                                   const Compute& compute, const std::function<void(lab::ExperimentResult)>& publish);
/// The newest first.
std::vector<KeptRun> list_runs(const fs::path& folder, const std::stop_token& stop);

}  // namespace llmx
