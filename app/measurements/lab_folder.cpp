#include "app/measurements/of_lab.hpp"

#include <fmt/format.h>
#include "app/host/pacing.hpp"
#include "core/base/error.hpp"
#include "core/base/platform.hpp"
#include "core/base/system.hpp"
#include "core/lab/results/result_file.hpp"

namespace llmx {

lab::ExperimentResult run_and_keep(const Model& model, lab::ExperimentResult result, const fs::path& folder,
                                   const Compute& compute, const std::function<void(lab::ExperimentResult)>& publish) {
  const lab::ModelIdentity identity = lab::ModelIdentity::of(model, compute);
  if (result.identity.fingerprint.empty()) result.identity = identity;
  fs::path path = folder.empty() ? "" : folder / fmt::format("{}-{}.json", lab::experiment_id(result), app_version());
  try {
    if (!path.empty()) make_folders(folder);
    if (is_file(path)) result = lab::read_result(path);
  } catch (const Error&) {
    path.replace_extension("again.json");  // the unreadable one is left as it is
  }
  lab::Autosave autosave(path);
  std::string failure;
  const auto keep = [&](bool now) {
    // What heads do is measured unasked, and stopped by every change of a gain.
    if (result.spec.as<lab::HeadProfiles>() != nullptr && !result.finished()) return;
    try {
      if (now) {
        autosave.save(result);
      } else {
        autosave.offer(result);
      }
    } catch (const Error& error) {
      failure = error.what();
      autosave = lab::Autosave("");
    }
  };
  Throttle throttle;
  bool has_shown_estimate = false;
  const auto on_progress = [&](const lab::ExperimentResult& so_far) {
    // An estimate is shown as soon as it is whole, however soon that is after the last picture.
    const bool has_estimate = !so_far.rows.empty() && so_far.rows[0].is_estimated && so_far.rows[0].done;
    if (throttle.due() || has_estimate != std::exchange(has_shown_estimate, has_estimate)) publish(so_far);
    keep(false);
  };
  try {
    lab::run_experiment(model, identity, result, compute, {on_progress});
  } catch (const Cancelled&) {
    keep(true);
    throw;
  }
  keep(true);
  if (!failure.empty()) result.warnings.push_back("This run is not kept, so export it. " + failure);
  return result;
}

std::vector<KeptRun> list_runs(const fs::path& folder, const std::stop_token& stop) {
  std::vector<KeptRun> runs;
  std::error_code ignored;
  for (const auto& item : fs::directory_iterator(folder, ignored)) {
    if (extension_of(item.path()) == "json") runs.push_back({item.path().string(), last_written(item.path()), nullptr});
  }
  std::ranges::sort(runs, std::greater(), &KeptRun::time);
  for (KeptRun& run : runs) {
    throw_if_cancelled(stop);
    try {
      run.result = share(lab::read_result(fs::path(run.path)));
    } catch (const Error&) {
      run.result = nullptr;  // listed as unreadable
    }
  }
  return runs;
}

}  // namespace llmx
