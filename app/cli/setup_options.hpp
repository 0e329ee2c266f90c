#pragma once

#include "app/cli/command_line.hpp"
#include "core/lab/experiment.hpp"

namespace llmx::cli {

constexpr const char* kPromptsHelp = "CSV, TSV, JSON or JSON Lines, or the name of a shipped set";

/// What check and the experiments say about their prompts, and what to do with them.
struct SetupOptions {
  std::string prompts, reference;
  std::string metric, join, columns;  // the set's own, if empty
  std::vector<std::string> ablation = {"zero"}, spans = {};
  std::string position = "all", mean = "auto", knockout, noise;
  float noise_level = lab::Setup().noise_level;
  int seed = 0;

  std::string ablated;  // a list, which is read once the model is open
};

/// How the file of `prompts` is read and scored.
void add_scoring_options(CommandLine& line, CLI::App& command, SetupOptions& own, CLI::Option* prompts,
                         bool takes_metric = true);

/// It reads the prompt sets, so that a fault in them shows before a model has to load.
lab::Setup setup_from_options(const Invocation& invocation, const SetupOptions& own);

}  // namespace llmx::cli
