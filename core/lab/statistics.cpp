#include "core/lab/statistics.hpp"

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

Estimate bootstrap(std::span<const float> values, std::span<const int> groups, int seed) {
  constexpr int kResamples = 2000;
  struct Total {
    double sum = 0, count = 0;
  };
  std::vector<Total> totals(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (std::isnan(values[at])) continue;
    totals[groups[at]].sum += values[at];
    ++totals[groups[at]].count;
  }
  std::erase_if(totals, [](const Total& total) { return total.count == 0; });
  if (totals.empty()) return {};

  Random random(seed);
  std::vector<float> means(kResamples);
  for (float& mean : means) {
    Total drawn;
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const Total& group = totals[(random.next() >> 32U) * totals.size() >> 32U];
      drawn = {drawn.sum + group.sum, drawn.count + group.count};
    }
    mean = static_cast<float>(drawn.sum / drawn.count);
  }
  std::ranges::sort(means);
  return {mean_of(values), means[kResamples / 40], means[kResamples - 1 - kResamples / 40]};
}

float correlation(std::span<const float> a, std::span<const float> b) {
  const auto centred = [](std::span<const float> values) -> Eigen::VectorXf {
    return Eigen::Map<const Eigen::ArrayXf>(values.data(), std::ssize(values)) - mean_of(values);
  };
  return centred(a).dot(centred(b)) / (centred(a).norm() * centred(b).norm());
}

void summarize(const ExperimentResult& record, ResultRow& line, std::span<const int> groups) {
  std::vector<float> effects(line.values.size());
  for (std::size_t prompt = 0; prompt < effects.size(); ++prompt) effects[prompt] = record.effect(line, prompt);
  line.effect = line.done ? bootstrap(effects, groups, record.plan.seed) : Estimate{mean_of(effects)};
  if (is_curve(record.plan.kind)) line.level = bootstrap(line.values, groups, record.plan.seed);
}

}  // namespace llmx::lab
