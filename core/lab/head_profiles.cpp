#include "core/lab/head_profiles.hpp"

#include "core/error.hpp"
#include "core/lab/statistics.hpp"
#include "core/model/attention.hpp"
#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"
#include "core/sandbox/corpus.hpp"

namespace llmx::lab {
namespace {

constexpr float kLeastScoreToLabel = 0.3F;

/// For sequences of one token, and then a stretch twice over.
class BehaviourScorer : public Observer {
 public:
  BehaviourScorer(const Config& config, Index sequences, Index stretch)
      : heads_(config.heads),
        sequences_(sequences),
        stretch_(stretch),
        scores_(sequences * config.layers * config.heads) {}

  void on_pattern(const HeadId& head, Index sequence, const Matrix& pattern) override {
    Behaviour& own = scores_[(head.layer * heads_ + head.index) * sequences_ + sequence];
    for (Index query = stretch_ + 1; query <= 2 * stretch_; ++query) {
      own.previous += pattern(query, query - 1);
      own.duplicate += pattern(query, query - stretch_);
      own.induction += pattern(query, query - stretch_ + 1);
    }
  }

  std::vector<Behaviour> means() const {
    std::vector<Behaviour> all(scores_.size() / sequences_);
    for (std::size_t at = 0; at < scores_.size(); ++at) {
      for (const auto score : {&Behaviour::previous, &Behaviour::duplicate, &Behaviour::induction})
        all[at / sequences_].*score += scores_[at].*score / (sequences_ * stretch_);
    }
    return all;
  }

 private:
  Index heads_, sequences_, stretch_;
  std::vector<Behaviour> scores_;
};

/// Keeps z, and scores each head at the first token of each prompt that repeats an earlier one.
class HeadKeeper : public Observer {
 public:
  HeadKeeper(const Config& config, const Exam::Chunk& chunk)
      : heads_(config.heads),
        scores_(chunk.sequences.size(),
                std::vector<Behaviour>(static_cast<std::size_t>(config.layers) * config.heads)) {
    for (const Exam::Sequence& sequence : chunk.sequences) {
      auto& repeat = repeats_.emplace_back();
      for (Index query = 1; query < sequence.prompt_length && !repeat; ++query) {
        if (const Index key = std::ranges::find(sequence.ids, sequence.ids[query]) - sequence.ids.begin(); key < query)
          repeat = {query, key};
      }
    }
  }

  void on_activation(int /*layer*/, Hook hook, const Matrix& values) override {
    if (hook == Hook::z) z.push_back(values);
  }
  void on_pattern(const HeadId& head, Index sequence, const Matrix& pattern) override {
    if (const auto& repeat = repeats_[sequence]) {
      const auto [query, key] = *repeat;
      scores_[sequence][head.layer * heads_ + head.index] = {pattern(query, query - 1), pattern(query, key),
                                                             pattern(query, key + 1)};
    }
  }

  bool has_repeat(Index sequence) const { return repeats_[sequence].has_value(); }
  const Behaviour& scores(Index sequence, const HeadId& head) const {
    return scores_[sequence][head.layer * heads_ + head.index];
  }

  std::vector<Matrix> z;

 private:
  int heads_;
  std::vector<std::optional<std::pair<Index, Index>>> repeats_;
  std::vector<std::vector<Behaviour>> scores_;
};

/// Moves a running mean a share of the way to new scores.
void blend(Behaviour& mean, const Behaviour& scores, float share) {
  for (const auto score : {&Behaviour::previous, &Behaviour::duplicate, &Behaviour::induction})
    mean.*score += share * (scores.*score - mean.*score);
}

/// The direction in which a write raises the answer's first token: against the wrong one's, or against the average
/// token.
Matrix answer_direction(const Transformer& model, const Exam::Chunk& chunk, std::size_t prompt, const Matrix& average) {
  Matrix direction = Matrix::Zero(model.config.d_model, 1);
  float weights = 0;
  for (const Exam::Sequence& sequence : chunk.sequences) {
    for (const Exam::Reading& reading : sequence.readings) {
      if (sequence.prompt != prompt || reading.position != sequence.prompt_length - 1) continue;
      direction += reading.weight * model.unembedding().read_block({0, reading.token, model.config.d_model, 1});
      weights += reading.weight;
    }
  }
  return direction - weights * average;
}

Matrix average_unembedding(const Transformer& model) {
  Matrix average(model.config.d_model, 1);
  for (Index row = 0; row < average.rows(); ++row)
    average(row, 0) = model.unembedding().read_block({row, 0, 1, model.config.vocabulary}).mean();
  return average;
}

}  // namespace

std::string Behaviour::label() const {
  const float highest = std::max({previous, duplicate, induction});
  if (highest < kLeastScoreToLabel) return "";
  return highest == induction ? "induction" : (highest == previous ? "previous token" : "duplicate token");
}

std::vector<Behaviour> measure_behaviours(const Model& model, const Compute& compute) {
  constexpr Index kSequences = 8;
  const Config& config = model.config();
  const Index stretch = std::min(model.sandbox ? 12 : 25, (config.context - 1) / 2);
  if (stretch < 2) return std::vector<Behaviour>(static_cast<std::size_t>(config.layers) * config.heads);
  std::vector<TokenId> words;  // the sandbox's other tokens were never trained
  if (model.sandbox && model.vocabulary.tokenizer) {
    const sandbox::Corpus corpus(model.vocabulary);
    for (const sandbox::WordClass& kind : sandbox::word_classes())
      std::ranges::transform(kind.words, std::back_inserter(words),
                             [&](std::string_view word) { return corpus.id(word); });
  }
  Random random(0);
  Batch batch;
  for (Index sequence = 0; sequence < kSequences; ++sequence) {
    std::vector<TokenId> ids(2 * stretch + 1, model.vocabulary.begin_token.value_or(0));
    for (Index at = 1; at <= stretch; ++at)
      ids[at] = ids[at + stretch] = words.empty() ? random.below(config.vocabulary) : random.pick(words);
    batch.add(ids);
  }
  BehaviourScorer scorer(config, kSequences, stretch);
  forward({*model.transformer, batch, Interventions(), scorer, compute});
  return scorer.means();
}

Matrix direct_write(const Transformer& model, const Interventions& interventions, const HeadId& head,
                    const MatrixView& z, const MatrixView& stream, ThreadPool& pool) {
  const Matrix write = interventions.gain(head) * head_contribution(model, interventions, head, z, pool);
  const float deviation = std::sqrt((stream.array() - stream.mean()).square().mean() + model.config.norm_epsilon);
  return (write.array() - write.mean()) / deviation * model.weights.final_norm.scale.array();
}

std::vector<std::pair<TokenId, float>> promoted_tokens(const Transformer& model, const Matrix& write, int count,
                                                       ThreadPool& pool) {
  Matrix logits = model.unembedding().multiply(write, Matrix(), pool);
  logits.array() -= logits.mean();
  std::vector<std::pair<TokenId, float>> tokens;
  for (const Candidate& token : top_candidates(logits, count)) {
    if (token.logit > 0) tokens.emplace_back(token.id, token.logit);
  }
  return tokens;
}

void run_profiles(const Exam& exam, Record& record, const Compute& compute, const std::function<void()>& report) {
  const Transformer& model = *exam.model().transformer;
  const Interventions& interventions = record.plan.interventions;
  record.method =
      "The push is what a head adds, at the prompt's last token, to the logit of the answer's first token less the "
      "wrong one's, or less the average logit. It goes through the final norm, whose scale is held, and through no "
      "later layer.";
  const std::vector<HeadId> heads =
      record.plan.heads.empty() ? all_heads(model.config.layers, model.config.heads) : record.plan.heads;
  const std::vector<Behaviour> behaviours = measure_behaviours(exam.model(), compute);
  const Matrix average = average_unembedding(model);
  record.baseline.assign(exam.prompts(), NAN);
  record.lines.clear();
  for (const HeadId& head : heads)
    record.lines.push_back({.heads = {head},
                            .values = record.baseline,
                            .behaviour = behaviours[head.layer * model.config.heads + head.index]});

  int repeating = 0;
  Matrix mean_writes = Matrix::Zero(std::ssize(heads), model.config.d_model);
  for (const Exam::Chunk& chunk : exam.chunks()) {
    const Batch batch = Exam::batch_of(chunk);
    HeadKeeper keeper(model.config, chunk);
    const Matrix stream = forward({model, batch, interventions, keeper, compute});
    std::ranges::copy(exam.score(chunk, stream, {}, {}, compute.pool), &record.baseline[chunk.first_prompt()]);
    for (Index i = 0; i < batch.sequences(); ++i) {
      const Exam::Sequence& sequence = chunk.sequences[i];
      if (i > 0 && sequence.prompt == chunk.sequences[i - 1].prompt) continue;
      const Index row = batch.start(i) + sequence.prompt_length - 1;
      const Matrix direction = answer_direction(model, chunk, sequence.prompt, average);
      const float share = keeper.has_repeat(i) ? 1.0F / ++repeating : 0;
      for (Index at = 0; at < std::ssize(heads); ++at) {
        const Matrix write = direct_write(model, interventions, heads[at], keeper.z[heads[at].layer].row(row),
                                          stream.row(row), compute.pool);
        record.lines[at].values[sequence.prompt] = write.row(0).dot(direction.col(0));
        mean_writes.row(at) += write / exam.prompts();
        blend(record.lines[at].on_prompts, keeper.scores(i, heads[at]), share);
      }
    }
    record.progress = 0.9F * (chunk.first_prompt() + chunk.prompts()) / exam.prompts();
    report();
  }
  for (Index at = 0; at < std::ssize(heads); ++at) {
    throw_if_cancelled(compute.stop);
    Line& line = record.lines[at];
    line.done = true;
    summarize(record, line, exam.groups());
    for (const auto& [token, logit] : promoted_tokens(model, mean_writes.row(at), 5, compute.pool))
      line.promotes.push_back(exam.model().vocabulary.token_text(token));
  }
}

}  // namespace llmx::lab
