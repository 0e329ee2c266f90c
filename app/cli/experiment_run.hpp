#pragma once

#include "app/cli/options.hpp"
#include "core/lab/experiment.hpp"
#include "core/lab/results/autosave.hpp"

/// Running an experiment in a terminal: with progress, and so that it can be taken up again.
namespace llmx::cli {

/// The options that open the model of an earlier run, unless another is named.
Options options_for(const lab::ModelIdentity& identity, Options options);

/// Takes over what the file has done of the same experiment, if there is such a file. Throws an Error if it
/// holds another, which would be lost.
void resume(lab::ExperimentResult& result, const fs::path& path);
/// Keeps what is done in the file `unfinished`, unless that is empty.
void run_and_keep(const Model& model, lab::ExperimentResult& result, const fs::path& unfinished,
                  const Compute& compute);

/// --out and --per-prompt. Each is a file, - for standard output, or empty.
struct ResultOutput {
  std::string out, per_prompt;

  bool uses_standard_output() const;
  /// Throws WrongUsage if --json needs standard output too.
  void check(bool prints_json) const;
  void write(const lab::ExperimentResult& result) const;
};

/// Saves the work so far, and throws the Error that says how to go on.
[[noreturn]] void keep_interrupted(lab::Autosave& autosave, const fs::path& unfinished);

}  // namespace llmx::cli
