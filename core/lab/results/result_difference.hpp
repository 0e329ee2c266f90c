#pragma once

#include "core/lab/results/result.hpp"

namespace llmx::lab {

/// Where a repeated run has other numbers than the stored one, beyond rounding; empty if it has none.
std::string describe_difference(const ExperimentResult& stored, const ExperimentResult& repeated);

}  // namespace llmx::lab
