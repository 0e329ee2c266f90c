#pragma once

#include "app/state/app_state.hpp"
#include "app/state/results.hpp"
#include "core/sandbox/extremes.hpp"

namespace llmx {

/// Whether a finished model is the one that a scene names.
bool is_choice(const Model& model, const ModelChoice& choice);

/// Whether the run is of the very model that the stop speaks of, and a sandbox has had the training that it is to get.
bool has_stop_model(const AppState& state, const Results& results);

/// Trained models and finished comparisons, ready in memory.
struct ModelBundle {
  std::vector<ModelPtr> models;
  std::vector<std::shared_ptr<const sandbox::Comparison>> comparisons;
  std::shared_ptr<const sandbox::extremes::Comparison> extremes = {};

  /// Its own things come first. `other` may be null.
  ModelBundle followed_by(const ModelBundle* other) const;

  /// Both are null for what it does not hold.
  ModelPtr model_for(const ModelChoice& choice) const;
  std::shared_ptr<const sandbox::Comparison> comparison_for(sandbox::ComparisonKind kind,
                                                            const sandbox::Recipe& usual) const;
};

/// Makes it the one that the jobs use. It may be null.
void use_bundle(AppState& state, const std::shared_ptr<const ModelBundle>& bundle);

}  // namespace llmx
