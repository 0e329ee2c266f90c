#pragma once

#include <tuple>

#include "app/state/model_supply.hpp"

namespace llmx {

/// The slower measurements on a model. Each runs on its own worker, and only once the screen has a use for it.
class Studies {
 public:
  Studies(Background& background, Workshop& workshop);

  /// Also replaces an opening sentence by a measured example, once there is one.
  void update(Scene& scene, Results& results);

 private:
  void update_skills(const Scene& scene, Results& results);
  void update_roles(Scene& scene, Results& results);
  void update_group(Scene& scene, Results& results);
  void update_projection(const Scene& scene, Results& results);
  void update_verdict(const Scene& scene, Results& results);

  Workshop& workshop_;
  Computed<ModelPtr, sandbox::SkillScores> plain_skills_;
  Computed<std::pair<ModelPtr, Interventions>, sandbox::SkillScores> skills_;
  Computed<ModelPtr, std::vector<lab::HeadRole>> roles_;
  Computed<std::pair<ModelPtr, Input>, Group> group_;
  Computed<RunRequest, ProjectionStudy> projection_;
  Computed<std::tuple<ModelPtr, int, Answer>, Verdict> verdict_;
};

}  // namespace llmx
