#pragma once

#include "core/model/weights.hpp"

namespace llmx::sandbox {

/// AdamW, with the gradient clipped to norm 1. Only weight matrices decay.
class Optimizer {
 public:
  /// With `only_part`, every other tensor is left as it is.
  explicit Optimizer(const Config& config, std::string only_part = "");

  /// The gradient is the sum of `parts`, which are used up.
  void step(Parameters& parameters, std::vector<Parameters>& parts, float rate, ThreadPool& pool);

 private:
  Config config_;
  std::string only_part_;
  Parameters mean_, mean_square_;
  int steps_ = 0;
};

/// Rises to `peak` over the first part of training and then falls to almost nothing.
float one_cycle_rate(int step, int steps, float peak);

}  // namespace llmx::sandbox
