#pragma once

#include "app/state/results.hpp"

namespace llmx {

/// Whether a finished model is the one that a scene names.
bool is_choice(const Model& model, const ModelChoice& choice);

/// Trained models and finished comparisons, ready in memory.
struct Luggage {
  std::vector<ModelPtr> models;
  std::vector<std::shared_ptr<const lab::Comparison>> comparisons;

  /// The model and the comparison on screen, if they are finished.
  static Luggage shown_in(const Results& results);
  /// Its own things come first. `other` may be null.
  Luggage followed_by(const Luggage* other) const;

  /// Both are null for what it does not hold.
  ModelPtr model_for(const ModelChoice& choice) const;
  std::shared_ptr<const lab::Comparison> comparison_for(lab::Contest contest, const sandbox::Recipe& usual) const;
};

}  // namespace llmx
