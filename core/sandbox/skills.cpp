#include "core/sandbox/skills.hpp"

#include "core/base/error.hpp"
#include "core/model/forward.hpp"
#include "core/sandbox/chat_task.hpp"
#include "core/sandbox/copy_task.hpp"
#include "core/sandbox/extremes.hpp"

namespace llmx::sandbox {
namespace {

/// Only the targets of the assistant's last turn.
TrainingExample last_reply(TrainingExample example, const Vocabulary& vocabulary) {
  const auto opening =
      std::find(example.ids.rbegin(), example.ids.rend(), vocabulary.encode("<assistant>", false).front());
  std::fill_n(example.targets.begin(), example.ids.rend() - opening - 1, kNoTarget);
  return example;
}

}  // namespace

std::vector<SkillInfo> skills_of(const Model& model) {
  if (!model.sandbox || !model.vocabulary.tokenizer) return {};
  const std::shared_ptr<const Exam>& exam = model.sandbox->exam;
  switch (const Task::Kind kind = model.sandbox->recipe.task.kind) {
    case Task::Kind::language: return {kSkills.begin(), kSkills.end()};
    case Task::Kind::extremes: return {{"extremes", "both places", extremes::kHalfRight / extremes::kItems}};
    case Task::Kind::copy: return {{"copy", "the next symbol of the first repeat", 1.0F / copying::kSymbols}};
    case Task::Kind::chat: return {{"answer", "the whole answer", 0.5F / chatting::kAnimals.size()}};
    default:
      if (!exam) return {};
      return {kind == Task::Kind::text ? SkillInfo{"next_token", "the next token", exam->chance}
                                       : SkillInfo{"answer", "the whole answer", exam->chance}};
  }
}

SkillTest::SkillTest(const Vocabulary& vocabulary, int sentences) : vocabulary_(vocabulary) {
  add_sentences(sentences);
}

SkillTest::SkillTest(const Model& model, int count) : vocabulary_(model.vocabulary) {
  if (!model.sandbox) throw Error("{} is no sandbox, so it has no unseen examples. Give other prompts.", model.name);
  if (skills_of(model).empty())
    throw Error("{} came without its tokenizer, or without the texts that it is tested on. Train it again.",
                model.name);
  const Task& task = model.sandbox->recipe.task;
  if (task.is_language()) {
    add_sentences(count);
  } else if (task.is_own()) {
    for (const TrainingExample& example : first_few(model.sandbox->exam->examples, count))
      add(example, task.kind == Task::Kind::prompts);
  } else {
    ThreadPool alone(1);
    const Curriculum curriculum = make_curriculum(task, {alone});
    for (Random random(0); std::ssize(texts_) < count;) {
      TrainingExample example = curriculum.draw(random, Split::unseen);
      if (task.kind == Task::Kind::copy) example = copying::first_repeat(example);
      if (task.kind == Task::Kind::chat) example = last_reply(example, vocabulary_);
      add(example, task.kind == Task::Kind::chat);
    }
  }
}

void SkillTest::add_sentences(int count) {
  const Corpus corpus(vocabulary_);
  skills_ = kSkillCount;
  for (Random random(0); std::ssize(texts_) < count;) {
    const Sentence sentence = generate_sentence(random, Split::unseen);
    for (int skill = 0; skill < kSkillCount; ++skill) {
      const Slot& slot = sentence.slots.at(skill);
      probes_.push_back({skill,
                         texts_.size(),
                         slot.word,
                         {corpus.id(sentence.words[slot.word])},
                         mapped(slot.candidates, [&](std::string_view word) { return corpus.id(word); })});
    }
    texts_.push_back(corpus.encode(sentence));
  }
}

void SkillTest::add(const TrainingExample& example, bool is_one_answer) {
  for (Index row = 0; row < std::ssize(example.ids); ++row) {
    if (example.targets[row] == kNoTarget) continue;
    if (!is_one_answer || row == 0 || example.targets[row - 1] == kNoTarget)
      probes_.push_back({0, texts_.size(), row, {}});
    probes_.back().answer.push_back(example.targets[row]);
  }
  texts_.push_back(example.ids);
}

std::string SkillTest::prompt_of(const Probe& probe) const {
  const auto ids = first_few(texts_[probe.text], probe.row + 1);
  const std::string text = text_of(vocabulary_, ids);
  return std::ranges::equal(vocabulary_.encode(text, true), ids) ? text : "";
}

Outcomes SkillTest::run(const Transformer& model, const Interventions& interventions, const Compute& compute) const {
  constexpr std::size_t kPerBatch = 10;
  const auto probes_from = [&](std::size_t text) { return std::ranges::lower_bound(probes_, text, {}, &Probe::text); };
  Outcomes outcomes(probes_.size());
  compute.pool.for_each(static_cast<Index>((texts_.size() + kPerBatch - 1) / kPerBatch), [&](Index task) {
    const std::size_t first = task * kPerBatch, end = std::min(texts_.size(), first + kPerBatch);
    Batch batch;
    std::vector<Index> rows;
    for (std::size_t text = first; text < end; ++text) {
      Index needed = 0;
      for (const Probe& probe : std::span(probes_from(text), probes_from(text + 1))) {
        append(rows, numbers_from(std::ssize(batch.ids()) + probe.row, probe.answer.size()));
        needed = std::max(needed, probe.row + std::ssize(probe.answer));
      }
      std::vector<TokenId> ids = texts_[text];
      // Nothing after the last probe matters, unless the model can look ahead.
      if (interventions.switches.mask) ids.resize(needed);
      batch.add(std::move(ids));
    }
    const Matrix stream = forward(model, batch, interventions, compute);
    const Matrix logits = logits_of(model, Matrix(stream(rows, Eigen::placeholders::all)), compute.pool);
    check_finite(logits);
    const Matrix probabilities = softmax_rows(logits);

    Index row = 0;
    for (auto probe = probes_from(first), last = probes_from(end); probe != last; ++probe) {
      const TokenId top = best_token(logits.row(row));
      Outcome& outcome = outcomes[probe - probes_.begin()] = {true, {top, logits(row, top), probabilities(row, top)}};
      for (const TokenId wanted : probe->answer) {
        const TokenId chosen =
            probe->candidates.empty()
                ? best_token(logits.row(row))
                : std::ranges::max(probe->candidates, {}, [&](TokenId id) { return logits(row, id); });
        outcome.correct = outcome.correct && chosen == wanted;
        ++row;
      }
    }
  });
  return outcomes;
}

SkillScores SkillTest::accuracies(const Outcomes& outcomes) const {
  SkillScores scores(skills_);
  for (std::size_t at = 0; at < probes_.size(); ++at) scores[probes_[at].skill] += outcomes[at].correct ? 1 : 0;
  const std::size_t each = probes_.size() / skills_;
  for (float& score : scores) score /= static_cast<float>(each);
  return scores;
}

}  // namespace llmx::sandbox
