#pragma once

#include "app/cli/options.hpp"
#include "core/lab/experiment.hpp"

namespace llmx::cli {

/// Reads the prompt files. The heads are left for when the model is known.
lab::Plan plan_from_options(const Invocation& invocation, lab::Kind kind);

}  // namespace llmx::cli
