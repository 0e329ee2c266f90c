#pragma once

#include "core/lab/prompts/setup.hpp"

namespace llmx::lab {

/// What to add to a few heads, so that the model writes as in a set's answers and not as in its wrong ones.
struct Steering {
  /// For each head, its mean z over the answers' tokens less that over the wrong ones'. The best head comes first.
  std::vector<Edit> edits;
  /// For each, what it adds to the log-probability of an answer, to first order.
  std::vector<float> effects;
  /// The largest, in halves, that keeps half of the greatest rise in that log-probability. The greatest itself comes
  /// too early, since an answer that has been begun needs less help than a reply of the model's own.
  float strength = 1;
  float before = 0, after = 0;  // its mean: without the edits, and at that strength

  std::vector<Edit> edits_at(float times) const;
};

constexpr int kUsualSteeredHeads = 4;

/// Throws an Error unless the model is a plain decoder, and every row has both answers.
Steering find_steering(const Model& model, const Setup& setup, int heads, const Compute& compute);

}  // namespace llmx::lab
