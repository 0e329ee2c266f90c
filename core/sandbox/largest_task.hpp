#pragma once

#include <string_view>

#include "core/sandbox/language.hpp"
#include "core/sandbox/training.hpp"

/// A second task, in which one prediction needs several lookups at once: three animals stand among filler words, and
/// the model says whether the first, the second or the third is the largest.
namespace llmx::sandbox::largest {

constexpr float kChance = 1.0F / 3;

int vocabulary_size();
std::string_view word(TokenId id);

/// Only the last position has a target.
TrainingExample generate(Random& random, Split split);

/// The share of unseen lines on which the right answer beats the other two.
float accuracy(const Transformer& model, int lines, const Compute& compute);

}  // namespace llmx::sandbox::largest
