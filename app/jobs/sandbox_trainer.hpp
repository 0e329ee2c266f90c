#pragma once

#include "app/state/results.hpp"
#include "core/sandbox/model_cache.hpp"
#include "core/sandbox/training.hpp"

namespace llmx {

/// Makes sandbox models. Any thread may use it.
class SandboxTrainer {
 public:
  explicit SandboxTrainer(sandbox::ModelCache cache);

  const Vocabulary& vocabulary() const { return vocabulary_; }
  /// Whether make() ends with a trained model. No clock has a say in that.
  bool will_train(const sandbox::Recipe& recipe, Training training) const;
  /// Publishes the untrained model and then, if it trains, a snapshot every few steps.
  ModelStatus make(const sandbox::Recipe& recipe, Training training, const Compute& compute,
                   const std::function<void(ModelStatus)>& publish);

 private:
  /// Only for the user to read.
  double seconds_to_train(const sandbox::Recipe& recipe, const Compute& compute);

  sandbox::ModelCache cache_;
  Vocabulary vocabulary_;
  std::mutex clock_mutex_;
  std::optional<sandbox::TrainingClock> clock_;
};

}  // namespace llmx
