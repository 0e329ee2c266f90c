#pragma once

#include <span>
#include "core/lab/experiment.hpp"

namespace llmx::lab {

/// NaNs are left out. NaN if nothing is left.
float mean_of(std::span<const float> values);

/// A seeded 95% percentile bootstrap of the mean, which draws whole groups. NaNs are left out.
Estimate bootstrap(std::span<const float> values, std::span<const int> groups, int seed);

/// Pearson's; NaN if either side is constant.
float correlation(std::span<const float> a, std::span<const float> b);

/// Brings the line's effect up to date and, if it is done, its interval.
void summarize(const ExperimentResult& record, ResultRow& line, std::span<const int> groups);

}  // namespace llmx::lab
