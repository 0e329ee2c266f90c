#pragma once

#include "core/sandbox/curriculum.hpp"

/// A run of 5 to 12 different symbols, again and again. Each run is new, so only looking back can tell what comes next.
namespace llmx::sandbox::copying {

constexpr int kLength = 24;
constexpr int kSymbols = 32;

Curriculum curriculum();

/// Only the targets of the first repeat, where the run has been seen just once.
TrainingExample first_repeat(TrainingExample example);

/// How much of a head's attention, on average, goes to the token before; and to the one after an earlier copy.
float previous_token_share(const Matrix& pattern);
float induction_share(const Matrix& pattern, std::span<const TokenId> ids);

}  // namespace llmx::sandbox::copying
