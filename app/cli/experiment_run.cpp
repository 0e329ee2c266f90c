#include "app/cli/experiment_run.hpp"

#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "app/drawing/markup.hpp"
#include "core/base/error.hpp"
#include "core/lab/results/result_csv.hpp"
#include "core/lab/results/result_file.hpp"

namespace llmx::cli {

Options options_for(const lab::ModelIdentity& identity, Options options) {
  if (options.given.contains("--model")) return options;
  options.model = identity.source;
  options.revision = identity.revision;
  options.recipe = identity.recipe.value_or(options.recipe);
  options.d_k = options.recipe.d_k;
  return options;
}

void resume(lab::ExperimentResult& result, const fs::path& path) {
  if (!is_file(path)) return;
  const std::string way_out = "give --out another name, or delete that file";
  lab::ExperimentResult earlier = [&] {
    try {
      return lab::read_result(path);
    } catch (const Error& error) {
      throw Error("{}\nTo start afresh, {}.", error.what(), way_out);
    }
  }();
  if (earlier.identity.has_weights_of(result.identity)) earlier.identity = result.identity;
  if (lab::experiment_id(earlier) != lab::experiment_id(result) || earlier.shard != result.shard) {
    throw Error(
        "{} holds {:.0f}% of another experiment, or of one on other weights. Finish that with its own command, {}.",
        path.string(), 100 * earlier.progress, way_out);
  }
  print_message(fmt::format("Resuming at {:.0f}%.\n", 100 * earlier.progress));
  earlier.spec = result.spec;
  result = std::move(earlier);
}

void run_and_keep(const Model& model, lab::ExperimentResult& result, const fs::path& unfinished,
                  const Compute& compute) {
  ProgressBar bar;
  lab::Autosave autosave = lab::autosave_of(result, unfinished);
  const auto keep = [&](const lab::ExperimentResult& so_far) {
    bar.show({"Measuring", so_far.progress, 1});
    autosave.offer();
  };
  std::size_t printed = 0;
  const auto warn = [&](const lab::ExperimentResult& so_far) {
    while (printed < so_far.warnings.size()) print_warning(so_far.warnings[printed++]);
  };
  const auto announce = [](double seconds) {
    if (seconds > 60)
      print_note(fmt::format("This takes about {} on this machine. Ctrl+C stops it.", duration(seconds)));
  };
  try {
    lab::run_experiment(model, lab::ModelIdentity(result.identity), result, compute, {keep, warn, announce});
    warn(result);
  } catch (const Cancelled&) {
    keep_interrupted(autosave, unfinished);
  }
}

void keep_interrupted(lab::Autosave& autosave, const fs::path& unfinished) {
  if (unfinished.empty()) throw Error("Interrupted. Give --out, and an interrupted run can be taken up again.");
  autosave.save();
  throw Error("Interrupted. The same command goes on from here.");
}

bool ResultOutput::uses_standard_output() const { return out == kStandardOutput || per_prompt == kStandardOutput; }

void ResultOutput::check(bool prints_json) const {
  if (prints_json && uses_standard_output())
    throw WrongUsage("--json needs standard output for itself. Give a file in place of -.");
  for (const std::string& path : {out, per_prompt}) {
    if (!path.empty() && path != kStandardOutput) const AtomicFile trial(path);
  }
}

void ResultOutput::write(const lab::ExperimentResult& result) const {
  if (per_prompt == kStandardOutput) {
    lab::stream_per_prompt_csv(result, [](const std::string& piece) { fmt::print("{}", piece); });
  } else if (!per_prompt.empty()) {
    lab::write_per_prompt_csv(per_prompt, result);
  }
  if (result.spec.kind().info().prints_findings && out == kStandardOutput) {
    OrderedJson findings;
    result.spec.kind().describe_findings(result, findings, /*is_for_file=*/false);
    print_json(findings);
  } else if (out == kStandardOutput) {
    fmt::print("{}", lab::results_csv(result));
  } else if (!out.empty()) {
    lab::write_results(out, result);
  }
}

}  // namespace llmx::cli
