#pragma once

#include "core/lab/experiments/kind.hpp"
#include "core/math/random.hpp"

namespace llmx::lab {

/// What the kinds share that turn many heads at once: their rows are the points of a curve, beside those of random
/// heads.
struct Curve : ExperimentKind {
  struct Axis {
    const char* name;
    const char* point;  // such as "gain {}"
  };
  virtual Axis axis() const = 0;
  virtual float place_of(const ExperimentResult& result, const ResultRow& row) const = 0;
  std::string name_of_row(const ExperimentResult& result, const ResultRow& row) const override;
  std::string summary(const ExperimentResult& result) const override;
  bool operator==(const Curve&) const = default;
};

template <class Item>
std::vector<Item> shuffled(std::vector<Item> items, Random random) {
  for (int left = static_cast<int>(items.size()); left > 1; --left)
    std::swap(items[left - 1], items[random.below(left)]);
  return items;
}

/// Every prompt's metric and the number that are correct, with the heads at that gain. `others` take the place of the
/// setup's interventions.
ResultRow measure_point(const Ablator& ablator, const std::vector<HeadId>& heads, float gain,
                        const Interventions* others = nullptr);
void set_baseline(ExperimentResult& result, ResultRow unchanged);
std::vector<HeadId> without_background(std::vector<HeadId> heads, const Setup& setup);
/// How its method's words end: what muting is, the metric, and the conditions.
std::string describe_muting(const TokenizedPrompts& tokenized);

}  // namespace llmx::lab
