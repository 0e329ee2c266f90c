#pragma once

#include "core/families/model.hpp"

namespace llmx {

/// Medians, in milliseconds.
struct PassTimes {
  double with_patterns, without_patterns;
  /// From a new gain in the first layer to a whole trace.
  double after_gain;
};

/// On that many random tokens.
PassTimes time_passes(const Model& model, int tokens, const Compute& compute);

/// Milliseconds for each of the 32 tokens, or as many as fit, that are generated after one: the median of several runs.
/// None for a model that does not generate.
std::optional<double> time_generation(const Model& model, const Compute& compute);

}  // namespace llmx
