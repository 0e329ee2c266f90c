#pragma once

#include "core/lab/prompts/tokenized_prompts.hpp"

namespace llmx::lab {

/// The prompts as they are scored: where a row leaves its join open, and so has a space in `spaced`, the unchanged
/// model settles it. That takes one run of those rows.
TokenizedPrompts settle_joins(TokenizedPrompts spaced, const Compute& compute);

}  // namespace llmx::lab
