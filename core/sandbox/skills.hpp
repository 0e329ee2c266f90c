#pragma once

#include "core/model/prediction.hpp"
#include "core/sandbox/corpus.hpp"

namespace llmx::sandbox {

constexpr int kTestSentences = 1000;

/// Accuracies from 0 to 1, in the order of skills_of().
using SkillScores = std::vector<float>;

/// The language has four, and every other task one. None for a model that is no sandbox, or that came without its exam.
std::vector<SkillInfo> skills_of(const Model& model);

/// One place at which a skill is tested.
struct Probe {
  int skill = 0;
  std::size_t text = 0;
  Index row = 0;                         // the position that predicts the answer's first token
  std::vector<TokenId> answer;           // all of it must be right
  std::vector<TokenId> candidates = {};  // which it must beat; all tokens, if none
};

/// What the model did at one probe.
struct Outcome {
  bool correct = false;
  Candidate top;  // the likeliest of all tokens
};
using Outcomes = std::vector<Outcome>;

/// Texts that no training has seen. They are the same for every model of a task.
class SkillTest {
 public:
  /// Of the language.
  explicit SkillTest(const Vocabulary& vocabulary, int sentences = kTestSentences);
  /// Of the model's own task, on at most so many texts. Throws an Error if it has no skills.
  explicit SkillTest(const Model& model, int count = kTestSentences);

  int skills() const { return skills_; }
  const std::vector<std::vector<TokenId>>& texts() const { return texts_; }
  const std::vector<Probe>& probes() const { return probes_; }
  /// What the model has read at that probe; empty unless typing it gives the same tokens.
  std::string prompt_of(const Probe& probe) const;

  Outcomes run(const Transformer& model, const Interventions& interventions, const Compute& compute) const;
  SkillScores accuracies(const Outcomes& outcomes) const;
  SkillScores score(const Transformer& model, const Interventions& interventions, const Compute& compute) const {
    return accuracies(run(model, interventions, compute));
  }

 private:
  void add_sentences(int count);
  /// With `is_one_answer`, its targets are one probe, and otherwise one each.
  void add(const TrainingExample& example, bool is_one_answer);

  Vocabulary vocabulary_;
  int skills_ = 1;
  std::vector<std::vector<TokenId>> texts_;
  std::vector<Probe> probes_;  // in the order of their texts
};

}  // namespace llmx::sandbox
