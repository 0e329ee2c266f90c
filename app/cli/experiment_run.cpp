#include "app/cli/experiment_run.hpp"

#include "app/cli/output.hpp"
#include "app/drawing/markup.hpp"
#include "core/base/error.hpp"
#include "core/lab/result_file.hpp"
#include "core/lab/tokenized_prompts.hpp"

namespace llmx::cli {
namespace {

/// A run that version 0.1 began can go on if today's rules give its prompts the same tokens.
void adopt_rules(const Model& model, lab::ExperimentResult& earlier, const lab::ExperimentResult& wanted) {
  if (!earlier.plan.prompts->has_rules_of_0_1 || !earlier.subject.has_weights_of(wanted.subject)) return;
  if (lab::TokenizedPrompts(model, earlier.plan).tokens_hash() !=
      lab::TokenizedPrompts(model, wanted.plan).tokens_hash())
    return;
  lab::PromptSet prompts = *earlier.plan.prompts;
  prompts.join = wanted.plan.prompts->join;
  prompts.has_rules_of_0_1 = wanted.plan.prompts->has_rules_of_0_1;
  earlier.plan.prompts = std::make_shared<const lab::PromptSet>(std::move(prompts));
  earlier.subject = wanted.subject;
}

}  // namespace

Options options_for(const lab::ModelIdentity& subject, Options options) {
  if (options.given.contains("--model")) return options;
  options.model = subject.source;
  options.revision = subject.revision;
  options.recipe = subject.recipe.value_or(options.recipe);
  options.d_k = options.recipe.d_k;
  return options;
}

void resume(const Model& model, lab::ExperimentResult& record, const fs::path& path) {
  if (!is_file(path)) return;
  try {
    lab::ExperimentResult earlier = lab::read_record(path);
    adopt_rules(model, earlier, record);
    if (lab::experiment_id(earlier) != lab::experiment_id(record) || earlier.shard != record.shard)
      throw Error("it is of another experiment, or of other weights");
    print_message(fmt::format("Resuming at {:.0f}%.\n", 100 * earlier.progress));
    earlier.plan = record.plan;
    record = std::move(earlier);
  } catch (const Error& error) {
    print_message(fmt::format("Starting afresh, and not from {}: {}\n", path.string(), error.what()));
  }
}

void run_and_keep(const Model& model, lab::ExperimentResult& record, const fs::path& unfinished,
                  const Compute& compute) {
  ProgressBar bar;
  lab::Autosave autosave(unfinished);
  const auto keep = [&](const lab::ExperimentResult& so_far) {
    bar.show({"Measuring", so_far.progress, 1});
    autosave.offer(so_far);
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
    lab::run_experiment(model, lab::ModelIdentity(record.subject), record, compute, {keep, warn, announce});
    warn(record);
  } catch (const Cancelled&) {
    if (unfinished.empty()) throw Error("Interrupted. Give --out, and an interrupted run can be taken up again.");
    autosave.save(record);
    throw Error("Interrupted. The same command goes on from here.");
  }
}

}  // namespace llmx::cli
