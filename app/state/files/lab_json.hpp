#pragma once

#include "app/state/scene.hpp"
#include "core/io/json.hpp"

namespace llmx {

/// The Lab's settings, its prompts, and the runs that its page shows.
OrderedJson describe_lab(const Still& still);
void read_lab(const Fields& fields, Still& still);

}  // namespace llmx
