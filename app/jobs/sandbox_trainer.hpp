#pragma once

#include "app/state/results.hpp"
#include "core/sandbox/model_cache.hpp"
#include "core/sandbox/training.hpp"

namespace llmx {

/// Makes sandbox models. Any thread may use it.
class SandboxTrainer {
 public:
  explicit SandboxTrainer(sandbox::ModelCache cache) : cache_(std::move(cache)) {}

  /// Whether make() ends with a trained model. No clock has a say in that.
  bool will_train(const sandbox::Recipe& recipe, Training training) const;
  /// Publishes the untrained model and then, if it trains, the model every few steps. With Training::withheld, a
  /// training that was cancelled gives its model as far as it got.
  ModelStatus make(sandbox::Recipe recipe, Training training, const Compute& compute,
                   const std::function<void(ModelStatus)>& publish);

 private:
  ModelStatus train(const Compute& compute, const std::function<void(ModelStatus)>& publish);

  sandbox::ModelCache cache_;
  std::mutex mutex_;  // for the rest
  sandbox::Task task_;
  std::optional<sandbox::Curriculum> curriculum_;  // of that task
  std::unique_ptr<sandbox::Trainer> unfinished_;
  std::optional<sandbox::TrainingClock> clock_;
};

}  // namespace llmx
