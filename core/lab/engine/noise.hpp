#pragma once

#include "core/lab/prompts/tokenized_prompts.hpp"

/// Noise on some embeddings, as a corrupted prompt that any prompt has. After Meng et al., "Locating and Editing
/// Factual Associations in GPT".
namespace llmx::lab {

/// The setup's level, times the standard deviation of the numbers in the vectors of all the tokens that get noise.
float noise_deviation(const TokenizedPrompts& tokenized);

/// One for each sequence. Each replaces the first layer's input, so making it twice does no more than making it once.
std::vector<Edit> noise_edits(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk, float deviation,
                              const Compute& compute);

}  // namespace llmx::lab
