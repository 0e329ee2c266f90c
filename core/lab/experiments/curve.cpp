#include "core/lab/experiments/curve.hpp"

#include "core/lab/results/summary.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab {

std::string Curve::name_of_row(const ExperimentResult& result, const ResultRow& row) const {
  const std::string point = fmt::format(fmt::runtime(axis().point), place_of(result, row));
  return row.control == 0 ? point : fmt::format("control {} at {}", row.control, point);
}

std::string Curve::summary(const ExperimentResult& result) const {
  Summary table(axis().name, "effect");
  for (const ResultRow& row : result.rows) {
    if (row.control == 0) table.add(fmt::format("{}", place_of(result, row)), row.effect, row);
  }
  return table.text;
}

ResultRow measure_point(const Ablator& ablator, const std::vector<HeadId>& heads, float gain,
                        const Interventions* others) {
  ResultRow row{.sites = sites_of(heads),
                .gain = gain,
                .values = std::vector<float>(ablator.tokenized.prompts()),
                .correct = 0,
                .done = true};
  for (const TokenizedPrompts::Chunk& chunk : ablator.tokenized.chunks()) {
    const Replacements replaced(ablator, chunk);
    row.correct += copy_values(replaced.score(replaced.whole, replaced.with_background(row.sites, gain), others),
                               &row.values[chunk.first_prompt()]);
  }
  return row;
}

void set_baseline(ExperimentResult& result, ResultRow unchanged) {
  result.baseline = std::move(unchanged.values);
  result.correct = unchanged.correct;
}

std::vector<HeadId> without_background(std::vector<HeadId> heads, const Setup& setup) {
  std::erase_if(heads, [&](const HeadId& head) { return contains(setup.ablated, Site::of(head)); });
  return heads;
}

std::string describe_muting(const TokenizedPrompts& tokenized) {
  const Setup& setup = tokenized.setup();
  std::string rest = tokenized.describe_metric() + " " + tokenized.describe_conditions();
  if (setup.ablation == Ablation::zero) return rest;  // a gain is then all that there is to say
  return fmt::format("{}At gain 0 a head's output is {}; other gains scale its difference from that. {}",
                     describe_what_runs(setup), describe_replacement(setup, tokenized.mean_over()), rest);
}

}  // namespace llmx::lab
