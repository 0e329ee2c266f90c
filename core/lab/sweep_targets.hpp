#pragma once

#include "core/lab/replacements.hpp"

namespace llmx::lab {

/// What each line of a whole sweep changes, in order. Throws an Error if they are too many to keep.
std::vector<Target> sweep_targets(const TokenizedPrompts& tokenized);

}  // namespace llmx::lab
