#pragma once

#include "core/lab/engine/replacements.hpp"

namespace llmx::lab {

/// How much of a head's attention goes to each place, on random tokens that are repeated once.
struct Behaviour {
  float previous = 0, duplicate = 0, induction = 0;
  /// Of the highest score, if that is high enough to name the head by; otherwise empty.
  std::string label() const;
};

/// [layer·h + head], after Olsson et al., "In-context Learning and Induction Heads". With an ablator, it is under that
/// setup's gains and switches, and without its background. Cross-attention scores 0: its keys are not its own tokens.
std::vector<Behaviour> measure_behaviours(const Model& model, const Compute& compute, const Ablator* ablator = nullptr);

}  // namespace llmx::lab
