#pragma once

#include "app/state/computed.hpp"
#include "app/state/results.hpp"
#include "core/sandbox/model_cache.hpp"
#include "core/sandbox/training.hpp"

namespace llmx {

/// Where models come from and are kept.
struct Storage {
  HubSettings hub;
  sandbox::ModelCache sandboxes;
  /// The file that the PyTorch snippet reads.
  fs::path code_data;

  /// Where the Lab keeps its runs.
  fs::path runs = {};

  static Storage of_user();
};

/// Makes sandbox models. Any thread may use it.
class Workshop {
 public:
  explicit Workshop(sandbox::ModelCache cache);

  const Vocabulary& vocabulary() const { return vocabulary_; }
  bool is_quick(const sandbox::Recipe& recipe, const Compute& compute);
  double seconds_to_train(const sandbox::Recipe& recipe, const Compute& compute);
  Model trained(const sandbox::Recipe& recipe, const Compute& compute) const;
  /// Publishes the untrained model and then, if it trains, a snapshot every few steps.
  ModelStatus make(const sandbox::Recipe& recipe, Training training, const Compute& compute,
                   const std::function<void(ModelStatus)>& publish);

 private:
  sandbox::ModelCache cache_;
  Vocabulary vocabulary_;
  std::mutex clock_mutex_;
  std::optional<sandbox::TrainingClock> clock_;
};

/// Keeps the model that a scene names coming: trains it, or downloads and loads it.
class ModelSupply {
 public:
  ModelSupply(Background& background, Workshop& workshop, HubSettings hub);

  /// Moves the scene on to a model that has opened, or back from one that failed.
  void update(Scene& scene, Results& results);

 private:
  using SandboxKey = std::pair<sandbox::Recipe, Training>;

  ModelPtr find(const Scene& scene, const ModelChoice& choice) const;
  void update_opened(Scene& scene, Results& results);
  void update_sandbox(Scene& scene, Results& results);

  Workshop& workshop_;
  HubSettings hub_;

  /// The last model that was opened stays in memory, so that going back to it is instant.
  fs::file_time_type opened_changed_;
  ModelPtr opened_;
  Computed<std::pair<ModelChoice, bool>, ModelStatus> opening_;
  Computed<const Model*, std::vector<CachedModel>> cached_;
  Computed<SandboxKey, ModelStatus> sandbox_;
};

}  // namespace llmx
