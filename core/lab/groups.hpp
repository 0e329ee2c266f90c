#pragma once

#include "core/lab/tokenized_prompts.hpp"

namespace llmx::lab {

/// Experiments on many heads at once, each beside random heads as the control.

/// The plan's heads together, at gains from 0 to 2.
void run_dose(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
              const std::function<void()>& report);

/// Mutes the least useful heads, round by round. They are chosen on one half of the prompts, and the lines are measured
/// on the other.
void run_pruning(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
                 const std::function<void()>& report);
std::size_t pruning_rounds(std::size_t heads, PruningOrder order);

}  // namespace llmx::lab
