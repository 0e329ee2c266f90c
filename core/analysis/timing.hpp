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

/// Medians, in milliseconds for each token that is written.
struct ReplyTimes {
  double alone;    // of 32, after one
  double both;     // the same for two replies together, of which one has a head damped
  double fresh;    // of 64
  double drafted;  // the same 64, with themselves as the draft
};

/// None for a model that does not predict the next token. Without `compares`, only the first is measured.
std::optional<ReplyTimes> time_generation(const Model& model, bool compares, const Compute& compute);

}  // namespace llmx
