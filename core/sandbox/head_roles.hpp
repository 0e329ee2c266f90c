#pragma once

#include <optional>

#include "core/sandbox/skills.hpp"

namespace llmx::sandbox {

/// A skill counts as broken when pruning costs it this much accuracy.
constexpr float kBrokenDrop = 0.05F;

/// An unseen sentence, cut where a skill predicts, on which the model is right until the head is muted.
struct Demonstration {
  std::string text;
  TokenId answer = 0, muted_answer = 0;
  /// Higher for a confident swap with one of the skill's own candidates, in a short sentence.
  float clarity = 0;
};

/// What pruning one head does to a sandbox model.
struct HeadRole {
  HeadId head;
  SkillScores drop{};
  std::vector<std::optional<Demonstration>> demonstrations;  // for each skill

  /// The skills that pruning breaks, worst first.
  std::vector<int> broken_skills() const;
};

/// Prunes every head in turn. The result is indexed [layer·h + head].
std::vector<HeadRole> find_head_roles(const Transformer& model, const SkillTest& test, const Compute& compute);

/// The head whose pruning hurts the skill most, among those with a demonstration of it.
const HeadRole* head_for_skill(const std::vector<HeadRole>& roles, int skill);

}  // namespace llmx::sandbox
