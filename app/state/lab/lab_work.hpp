#pragma once

#include "app/state/computed.hpp"
#include "app/state/results.hpp"

namespace llmx {

/// Runs the Lab's experiments and keeps them on disk, and makes the measurements that its pages show.
class LabWork {
 public:
  /// With an empty folder, nothing is kept.
  LabWork(Background& background, fs::path folder);

  void update(Scene& scene, Results& results);

 private:
  using PlanKey = std::pair<ModelPtr, lab::Plan>;

  void update_prompts(const Scene& scene, Results& results);
  void update_checks(const Scene& scene, Results& results);
  void update_experiment(Scene& scene, Results& results);
  void update_heads(const Scene& scene, Results& results);
  void update_treatments(const Scene& scene, Results& results);
  void update_runs(Scene& scene, Results& results);

  fs::path folder_;
  std::array<lab::PromptsPtr, 5> default_prompts_;  // for the sandbox, and for any other model
  int changes_to_runs_ = 0;
  Computed<lab::PromptsPtr, lab::PromptsPtr> edited_;
  Computed<ModelPtr, lab::Subject> subject_;
  Computed<PlanKey, PromptFindings> findings_;
  Computed<PlanKey, CheckedRows> checked_;
  Computed<lab::RecordPtr, lab::Record> experiment_;
  Computed<ModelPtr, std::vector<lab::Behaviour>> behaviours_;
  Computed<PlanKey, lab::Record> profiles_;
  Computed<std::shared_ptr<const Run>, std::vector<std::pair<TokenId, float>>> promoted_;
  Computed<std::pair<ModelPtr, lab::Operation>, std::vector<Treatment>> treatments_;
  Computed<int, std::vector<KeptRun>> runs_;
};

}  // namespace llmx
