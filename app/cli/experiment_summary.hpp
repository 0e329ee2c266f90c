#pragma once

#include "core/base/json.hpp"
#include "core/lab/experiment.hpp"

namespace llmx::cli {

void print_summary(const lab::ExperimentResult& record);
/// What --json prints.
OrderedJson summary_json(const lab::ExperimentResult& record, double seconds, const std::string& out);

}  // namespace llmx::cli
