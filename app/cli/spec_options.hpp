#pragma once

#include "app/cli/command_line.hpp"
#include "core/lab/experiment.hpp"

namespace llmx::cli {

constexpr const char* kPromptsHelp = "CSV, TSV, JSON or JSON Lines, or the name of a shipped set";

/// What check and the experiments say about their prompts, and what to do with them.
struct SpecOptions {
  std::string prompts, reference;
  std::string metric, join, columns;  // the set's own, if empty
  std::string ablation = "zero", position = "all", mean = "auto";
  int seed = 0;
};

/// How the file of `prompts` is read and scored.
void add_scoring_options(CommandLine& line, CLI::App& command, SpecOptions& own, CLI::Option* prompts);

/// It reads the prompt sets. The heads are left to the caller, since they need the model.
lab::ExperimentSpec spec_from_options(const Invocation& invocation, const SpecOptions& own, lab::Kind kind);

}  // namespace llmx::cli
