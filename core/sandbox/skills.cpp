#include "core/sandbox/skills.hpp"

#include "core/model/forward.hpp"

namespace llmx::sandbox {

SkillTest::SkillTest(const Vocabulary& vocabulary, int sentences) : corpus_(vocabulary) {
  Random random(0);
  sentences_.reserve(sentences);
  for (int i = 0; i < sentences; ++i) sentences_.push_back(generate_sentence(random, Split::unseen));
}

Outcomes SkillTest::run(const Transformer& model, const Interventions& interventions, const Compute& compute) const {
  constexpr Index kPerBatch = 10;
  const Index total = std::ssize(sentences_);
  Outcomes outcomes(total);
  compute.pool.for_each((total + kPerBatch - 1) / kPerBatch, [&](Index task) {
    const Index first = task * kPerBatch;
    const auto sentences = std::span(sentences_).subspan(first, std::min(kPerBatch, total - first));
    Batch batch;
    std::vector<Index> rows;  // [sentence·skills + skill]
    for (const Sentence& sentence : sentences) {
      for (const Slot& slot : sentence.slots) rows.push_back(std::ssize(batch.ids()) + slot.word);
      std::vector<TokenId> ids = corpus_.encode(sentence);
      // Nothing after the last slot matters, unless the model can look ahead.
      if (interventions.switches.mask) ids.resize(sentence.slots.back().word + 1);
      batch.add(std::move(ids));
    }
    const Matrix stream = forward(model, batch, interventions, compute);
    const Matrix logits = logits_of(model, Matrix(stream(rows, Eigen::placeholders::all)), compute.pool);
    check_finite(logits);
    const Matrix probabilities = softmax_rows(logits);

    for (Index row = 0; row < logits.rows(); ++row) {
      const Sentence& sentence = sentences[row / kSkillCount];
      const Slot& slot = sentence.slots.at(row % kSkillCount);
      const std::string_view chosen =
          std::ranges::max(slot.candidates, {}, [&](std::string_view word) { return logits(row, corpus_.id(word)); });
      const TokenId top = best_token(logits.row(row));
      outcomes[first + row / kSkillCount].at(row % kSkillCount) = {chosen == sentence.words[slot.word],
                                                                   {top, logits(row, top), probabilities(row, top)}};
    }
  });
  return outcomes;
}

SkillScores SkillTest::score(const Transformer& model, const Interventions& interventions,
                             const Compute& compute) const {
  return accuracies(run(model, interventions, compute));
}

SkillScores accuracies(const Outcomes& outcomes) {
  SkillScores scores{};
  for (int skill = 0; skill < kSkillCount; ++skill) {
    const auto correct =
        std::ranges::count_if(outcomes, [&](const auto& outcome) { return outcome.at(skill).correct; });
    scores.at(skill) = static_cast<float>(correct) / static_cast<float>(outcomes.size());
  }
  return scores;
}

}  // namespace llmx::sandbox
