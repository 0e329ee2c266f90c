#pragma once

#include "core/model/prediction.hpp"
#include "core/sandbox/corpus.hpp"

namespace llmx::sandbox {

constexpr int kTestSentences = 1000;

/// Accuracies from 0 to 1, in the order of kSkills.
using SkillScores = std::array<float, kSkillCount>;

/// What the model did where one sentence tests one skill.
struct Outcome {
  bool correct = false;  // the right word beat the skill's other candidates
  Candidate top;         // the likeliest of all tokens
};
using Outcomes = std::vector<std::array<Outcome, kSkillCount>>;

/// Sentences that no training has seen. They are the same for every model.
class SkillTest {
 public:
  explicit SkillTest(const Vocabulary& vocabulary, int sentences = kTestSentences);

  const std::vector<Sentence>& sentences() const { return sentences_; }
  const Corpus& corpus() const { return corpus_; }
  Outcomes run(const Transformer& model, const Interventions& interventions, const Compute& compute) const;
  SkillScores score(const Transformer& model, const Interventions& interventions, const Compute& compute) const;

 private:
  Corpus corpus_;
  std::vector<Sentence> sentences_;
};

SkillScores accuracies(const Outcomes& outcomes);

}  // namespace llmx::sandbox
