#pragma once

#include "core/lab/prompts/tokenized_prompts.hpp"

namespace llmx::lab {

/// What a prompt set costs. Work is counted in tokens that go through one layer.
struct Workload {
  explicit Workload(const TokenizedPrompts& prompts);

  double pass() const { return tokens * tokenized.model().config().depth() + logits; }
  /// About how long so much work takes here, at the pace of one layer that is timed. 0 if it is too little to time.
  double seconds_for(double work, const Compute& compute) const;

  const TokenizedPrompts& tokenized;
  double tokens = 0, rows_read = 0;
  double logits = 0;  // the work of those that the metric needs
};

}  // namespace llmx::lab
