#include "core/lab/results/result.hpp"

namespace llmx::lab {
float ResultRow::accuracy() const { return correct / count_measured(values); }
float ExperimentResult::baseline_accuracy() const { return correct / count_measured(baseline); }

std::string ExperimentResult::tokens_changed_by(const ResultRow& row, std::size_t prompt) const {
  const Index column = row.position.value_or(0);
  return prompt < changed_tokens.size() && column < std::ssize(changed_tokens[prompt]) ? changed_tokens[prompt][column]
                                                                                       : "";
}

std::vector<float> ExperimentResult::effects(const ResultRow& row) const {
  std::vector<float> all = row.values;
  if (spec.kind().info().measures_metric) std::ranges::transform(all, baseline, all.begin(), std::minus());
  return all;
}

void ExperimentResult::summarize(ResultRow& row, std::span<const int> groups) const {
  row.effect = row.done ? bootstrap(effects(row), groups, spec.seed) : Estimate{mean_of(effects(row))};
  if (spec.kind().info().has_levels) row.level = bootstrap(row.values, groups, spec.seed);
}

std::set<std::size_t> ExperimentResult::closed_rows() const {
  std::set<std::size_t> closed;
  for (std::size_t row = 0; row < joins.size(); ++row) {
    if (joins[row] == Join::exact) closed.insert(row);
  }
  return closed;
}

}  // namespace llmx::lab
