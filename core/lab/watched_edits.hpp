#pragma once

#include "core/lab/experiment.hpp"

namespace llmx::lab {

/// One line of an experiment on one prompt, as a text and interventions that any pass can run.
struct WatchedEdit {
  std::string text;
  Interventions interventions;
};

/// `line` is one of the record's, and `row` one of its prompts.
WatchedEdit edit_to_watch(const Model& model, const ExperimentResult& record, const ResultRow& line, std::size_t row,
                          const Compute& compute);

}  // namespace llmx::lab
