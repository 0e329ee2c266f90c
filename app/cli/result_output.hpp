#pragma once

#include "core/lab/experiment.hpp"

namespace llmx::cli {

/// --out and --per-prompt. Each is a file, - for standard output, or empty.
struct ResultOutput {
  std::string out, per_prompt;

  bool uses_standard_output() const;
  /// Throws WrongUsage if --json needs standard output too.
  void check(bool prints_json) const;
  void write(const lab::ExperimentResult& result) const;
};

}  // namespace llmx::cli
