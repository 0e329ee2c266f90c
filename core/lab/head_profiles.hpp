#pragma once

#include "core/lab/tokenized_prompts.hpp"

namespace llmx::lab {

/// What single heads do, as opposed to what is lost without them.

/// [layer·h + head], for the model as trained. Cross-attention scores 0: its keys are not its own tokens.
std::vector<Behaviour> measure_behaviours(const Model& model, const Compute& compute);

/// Each head's direct push on the answer, its behaviour, and the tokens that it promotes.
void run_profiles(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
                  const std::function<void()>& report);

}  // namespace llmx::lab
