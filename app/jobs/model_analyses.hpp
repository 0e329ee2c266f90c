#pragma once

#include <tuple>

#include "app/jobs/computed.hpp"
#include "app/jobs/sandbox_trainer.hpp"
#include "app/state/events.hpp"

namespace llmx {

/// The slower measurements on a model. Each runs only once the screen has a use for it.
class ModelAnalyses {
 public:
  ModelAnalyses(JobGroup& jobs, SandboxTrainer& trainer);

  /// Reports a measured example for an opening sentence, once there is one.
  Events update(const AppState& state, Results& results);

 private:
  void update_skills(const AppState& state, Results& results);
  void update_roles(const AppState& state, Results& results, Events& events);
  void update_group(const AppState& state, Results& results, Events& events);
  void update_projection(const AppState& state, Results& results);
  void update_quiz(const AppState& state, Results& results);
  void update_stop_quiz(const AppState& state, Results& results);
  void update_active_head(const AppState& state, const Results& results, Events& events);

  SandboxTrainer& trainer_;
  Computed<ModelPtr, sandbox::SkillScores> plain_skills_;
  Computed<std::pair<ModelPtr, Interventions>, sandbox::SkillScores> skills_;
  Computed<ModelPtr, std::vector<sandbox::HeadRole>> roles_;
  Computed<std::pair<ModelPtr, Input>, Group> group_;
  Computed<RunRequest, ProjectionComparison> projection_;
  Computed<std::tuple<ModelPtr, int, Answer>, QuizResult> quiz_;
  Computed<std::string_view, QuizResult> stop_quiz_;
  Computed<std::shared_ptr<const Run>, std::optional<HeadId>> active_head_;
};

}  // namespace llmx
