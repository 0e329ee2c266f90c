#pragma once

#include <cmath>
#include <span>

namespace llmx::lab {

/// A mean, with its 95% interval.
struct Estimate {
  float mean = NAN, low = NAN, high = NAN;
};

/// NaNs are left out. NaN if nothing is left.
float mean_of(std::span<const float> values);

/// Of groups. With fewer, an interval is Student's, since a bootstrap or a normal one would be too narrow.
constexpr std::size_t kFewestToResample = 20;

/// With Student's 95% interval. A single group gives none.
Estimate around(double mean, double standard_error, std::size_t groups);

/// A seeded 95% percentile bootstrap of the mean, which draws whole groups. NaNs are left out.
Estimate bootstrap(std::span<const float> values, std::span<const int> groups, int seed);

/// The same for mean(above) / mean(below). NaN if the second is 0.
Estimate bootstrap_ratio(std::span<const float> above, std::span<const float> below, std::span<const int> groups,
                         int seed);

/// Pearson's; NaN if either side is constant.
float correlation(std::span<const float> a, std::span<const float> b);

}  // namespace llmx::lab
