#include "core/sandbox/head_roles.hpp"

#include <algorithm>

namespace llmx::sandbox {
namespace {

std::optional<Demonstration> clearest_flip(const SkillTest& test, int skill, const Outcomes& whole,
                                           const Outcomes& pruned) {
  constexpr int kComfortableLength = 14;
  std::optional<Demonstration> best;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const Probe& probe = test.probes()[i];
    const Candidate& before = whole[i].top;
    const Candidate& after = pruned[i].top;
    if (probe.skill != skill || before.id != probe.answer.front() || after.id == before.id) continue;

    const float clarity = (contains(probe.candidates, after.id) ? 1.0F : 0.0F) +
                          std::min(before.probability, after.probability) -
                          0.15F * static_cast<float>(std::max<Index>(0, probe.row - kComfortableLength));
    if (best && clarity <= best->clarity) continue;
    if (std::string text = test.prompt_of(probe); !text.empty()) best = {std::move(text), before.id, after.id, clarity};
  }
  return best;
}

}  // namespace

std::vector<int> HeadRole::broken_skills() const {
  std::vector<int> skills;
  for (int skill = 0; skill < std::ssize(drop); ++skill) {
    if (drop.at(skill) >= kBrokenDrop) skills.push_back(skill);
  }
  std::ranges::stable_sort(skills, std::greater(), [&](int skill) { return drop.at(skill); });
  return skills;
}

std::vector<HeadRole> find_head_roles(const Transformer& model, const SkillTest& test, const Compute& compute) {
  const Outcomes whole = test.run(model, {}, compute);
  const SkillScores whole_scores = test.accuracies(whole);
  std::vector<HeadRole> roles;
  for (int index = 0; index < model.config.depth() * model.config.heads; ++index) {
    HeadRole role{{index / model.config.heads, index % model.config.heads}, SkillScores(test.skills()), {}};
    role.demonstrations.resize(test.skills());
    Interventions muted;
    muted.set_gain(role.head, 0);
    const Outcomes pruned = test.run(model, muted, compute);
    const SkillScores scores = test.accuracies(pruned);
    for (int skill = 0; skill < test.skills(); ++skill) {
      role.drop.at(skill) = whole_scores.at(skill) - scores.at(skill);
      if (role.drop.at(skill) > 0) role.demonstrations.at(skill) = clearest_flip(test, skill, whole, pruned);
    }
    roles.push_back(std::move(role));
  }
  return roles;
}

const HeadRole* head_for_skill(const std::vector<HeadRole>& roles, int skill) {
  const HeadRole* best = nullptr;
  for (const HeadRole& role : roles) {
    if (role.demonstrations.at(skill) && (best == nullptr || role.drop.at(skill) > best->drop.at(skill))) best = &role;
  }
  return best;
}

}  // namespace llmx::sandbox
