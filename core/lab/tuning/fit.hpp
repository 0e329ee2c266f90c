#pragma once

#include "core/lab/prompts/setup.hpp"
#include "core/lab/results/statistics.hpp"

namespace llmx::lab {

/// The gains of a few heads, moved along the gradient of a metric on half of a set's groups, and tried on the others.
struct Fit {
  static constexpr int kSteps = 20;

  std::vector<std::pair<HeadId, float>> gains;  // in the order in which they were chosen
  int step = 0;
  std::size_t seen = 0, unseen = 0;  // prompts
  Metric metric = Metric::logit_diff;
  // On the unseen prompts. The last two are known once it is done.
  float before = NAN, after = NAN;
  Estimate change = {};

  bool is_done() const { return !std::isnan(after); }
  Interventions applied_to(Interventions interventions) const;
};

constexpr int kUsualFittedHeads = 8;

/// A loss goes down, and any other metric up. Gains stay between 0 and 2. `on_step` is shown each step.
Fit fit_gains(const Model& model, const Setup& setup, int heads, const Compute& compute,
              const std::function<void(Fit)>& on_step);

}  // namespace llmx::lab
