#pragma once

#include "app/jobs/computed.hpp"
#include "app/jobs/sandbox_trainer.hpp"
#include "app/state/events.hpp"

namespace llmx {

/// How far the user lets the opening of a model reach the hub.
enum class Permission : std::uint8_t { none, look_up, download };

/// Keeps the model that a scene names coming: trains it, or downloads and loads it.
class ModelLoader {
 public:
  ModelLoader(JobGroup& jobs, SandboxTrainer& trainer, HubSettings hub);

  Events update(const AppState& state, Results& results);

 private:
  using SandboxKey = std::pair<sandbox::Recipe, Training>;

  ModelPtr find(const AppState& state, const ModelChoice& choice) const;
  void update_opened(const AppState& state, Results& results, Events& events);
  void update_sandbox(const AppState& state, Results& results, Events& events);

  SandboxTrainer& trainer_;
  const Executor& executor_;
  HubSettings hub_;

  /// The last model that was opened stays in memory, so that going back to it is instant.
  ModelPtr worked_;
  ModelPtr opened_;
  fs::file_time_type opened_changed_;
  std::optional<SandboxKey> failed_;  // so that a failure is reported once
  Computed<std::pair<ModelChoice, Permission>, ModelStatus> opening_;
  Computed<std::pair<const Model*, int>, std::vector<CachedModel>> cached_;
  Computed<SandboxKey, ModelStatus> sandbox_;
};

}  // namespace llmx
