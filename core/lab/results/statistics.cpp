#include "core/lab/results/statistics.hpp"

#include "core/math/random.hpp"

namespace llmx::lab {

float mean_of(std::span<const float> values) {
  double sum = 0;
  int count = 0;
  for (const float value : values) {
    if (std::isnan(value)) continue;
    sum += value;
    ++count;
  }
  return count == 0 ? NAN : static_cast<float>(sum / count);
}

Estimate around(double mean, double standard_error, std::size_t groups) {
  // Student's t at 97.5%, from one degree of freedom on. Beyond the table, two terms of its series are within 0.2%.
  constexpr std::array kQuantiles = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
  if (groups < 2) return {static_cast<float>(mean)};
  const auto freedom = static_cast<double>(groups - 1);
  const double quantile =
      groups - 2 < kQuantiles.size() ? kQuantiles.at(groups - 2) : 1.96 + 2.372 / freedom + 2.823 / (freedom * freedom);
  const double reach = quantile * standard_error;
  return {static_cast<float>(mean), static_cast<float>(mean - reach), static_cast<float>(mean + reach)};
}

Estimate bootstrap(std::span<const float> values, std::span<const int> groups, int seed) {
  Estimate estimate = bootstrap_ratio(values, std::vector<float>(values.size(), 1), groups, seed);
  estimate.mean = mean_of(values);
  return estimate;
}

Estimate bootstrap_ratio(std::span<const float> above, std::span<const float> below, std::span<const int> groups,
                         int seed) {
  constexpr int kResamples = 2000;
  struct Sums {
    double above = 0, below = 0;
    bool is_measured = false;
  };
  std::vector<Sums> totals(above.size());
  for (std::size_t at = 0; at < above.size(); ++at) {
    if (std::isnan(above[at])) continue;
    Sums& group = totals[groups[at]];
    group = {group.above + above[at], group.below + below[at], true};
  }
  std::erase_if(totals, [](const Sums& total) { return !total.is_measured; });
  if (totals.empty() || mean_of(below) == 0) return {};

  if (totals.size() < kFewestToResample) {
    const float ratio = mean_of(above) / mean_of(below);
    const auto count = static_cast<double>(totals.size());
    double squares = 0;
    double sum_below = 0;
    for (const Sums& group : totals) {
      squares += std::pow(group.above - ratio * group.below, 2);
      sum_below += group.below;
    }
    return around(ratio, std::sqrt(squares * count / (count - 1)) / std::abs(sum_below), totals.size());
  }

  Random random(seed);
  std::vector<float> ratios(kResamples);
  for (float& ratio : ratios) {
    Sums drawn;
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const Sums& group = totals[(random.next() >> 32U) * totals.size() >> 32U];
      drawn = {drawn.above + group.above, drawn.below + group.below};
    }
    ratio = static_cast<float>(drawn.above / drawn.below);
  }
  std::erase_if(ratios, [](float ratio) { return !std::isfinite(ratio); });
  const auto ranking = [&](std::ptrdiff_t rank) {
    std::ranges::nth_element(ratios, ratios.begin() + rank);
    return ratios[rank];
  };
  const std::ptrdiff_t count = std::ssize(ratios);
  if (count == 0) return {};
  return {mean_of(above) / mean_of(below), ranking(count / 40), ranking(count - 1 - count / 40)};
}

float correlation(std::span<const float> a, std::span<const float> b) {
  const auto centred = [](std::span<const float> values) -> Eigen::VectorXf {
    return Eigen::Map<const Eigen::ArrayXf>(values.data(), std::ssize(values)) - mean_of(values);
  };
  return centred(a).dot(centred(b)) / (centred(a).norm() * centred(b).norm());
}

}  // namespace llmx::lab
