#include "app/measurements/of_lab.hpp"

#include <fmt/format.h>
#include "app/host/pacing.hpp"
#include "core/base/error.hpp"
#include "core/base/platform.hpp"
#include "core/base/system.hpp"
#include "core/lab/corpus/scan_file.hpp"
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
  lab::Autosave autosave = lab::autosave_of(result, path);
  std::string failure;
  const auto keep = [&](bool now) {
    // What heads do is measured unasked, and stopped by every change of a gain.
    if (result.spec.as<lab::HeadProfiles>() != nullptr && !result.finished()) return;
    try {
      if (now) {
        autosave.save();
      } else {
        autosave.offer();
      }
    } catch (const Error& error) {
      failure = error.what();
      autosave = lab::autosave_of(result, "");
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

lab::Scan scan_and_keep(const Model& model, const lab::Corpus& corpus, const lab::ScanSettings& settings,
                        const fs::path& folder, const Compute& compute, const std::function<void(lab::Scan)>& publish) {
  constexpr std::chrono::seconds kWorthKeeping(3);
  lab::Scan scan = lab::begin_scan(model, corpus, settings, compute);
  // Every drag of a gain asks for another scan of the sample.
  const bool keeps = !folder.empty() && (!corpus.is_sample() || settings.interventions == Interventions());
  const fs::path path = keeps ? folder / "scans" / (lab::scan_id(scan) + ".json") : "";
  if (is_file(path)) {
    error_of([&] {  // what cannot be read is measured again
      lab::Scan kept = lab::read_scan(path);
      std::tie(kept.identity, kept.corpus) = std::tie(scan.identity, scan.corpus);
      scan = std::move(kept);
    });
  }
  if (scan.finished()) return scan;
  lab::Autosave autosave = lab::autosave_of(scan, path, kWorthKeeping);
  const auto keep = [&](bool now) {
    const std::string failure = error_of([&] {
      if (keeps) make_folders(path.parent_path());
      if (now && is_file(path)) return autosave.save();
      autosave.offer();
    });
    if (!failure.empty()) autosave = lab::autosave_of(scan, "");
  };
  publish(scan);
  Throttle throttle;
  try {
    lab::run_scan(model, corpus, scan, compute, [&] {
      if (throttle.due()) publish(scan);
      keep(false);
    });
  } catch (const Cancelled&) {
    keep(true);
    throw;
  }
  keep(true);
  return scan;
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
