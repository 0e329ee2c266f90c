#include "core/lab/head_profiles.hpp"

#include "core/base/error.hpp"
#include "core/lab/statistics.hpp"

#include "core/model/forward.hpp"

#include "core/lab/direct_path.hpp"
#include "core/lab/replacements.hpp"
#include "core/sandbox/corpus.hpp"

namespace llmx::lab {
namespace {

constexpr float kLeastScoreToLabel = 0.3F;
constexpr Index kSequences = 8;  // of random tokens

/// For sequences of one token, and then a stretch twice over.
class BehaviourScorer : public Observer {
 public:
  BehaviourScorer(const Config& config, Index sequences, Index stretch)
      : config_(config), sequences_(sequences), stretch_(stretch), scores_(sequences * config.depth() * config.heads) {}

  void on_pattern(int layer, int head, Index sequence, const Matrix& pattern) override {
    if (config_.is_cross(layer)) return;
    Behaviour& own = scores_[(layer * config_.heads + head) * sequences_ + sequence];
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
  const Config& config_;
  Index sequences_, stretch_;
  std::vector<Behaviour> scores_;
};

/// Also scores each head at the first token of each prompt that repeats an earlier one.
class HeadRecorder : public DirectPaths {
 public:
  HeadRecorder(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk, std::vector<Index> rows)
      : DirectPaths(*tokenized.model().transformer, tokenized.plan().interventions, std::move(rows)),
        grid_(tokenized.model().config().grid()),
        scores_(chunk.sequences.size(), std::vector<Behaviour>(grid_.all().size())) {
    for (const TokenizedPrompts::Sequence& sequence : chunk.sequences) {
      const std::vector<TokenId>& text = sequence.tokens.text();
      auto& repeat = repeats_.emplace_back();
      for (Index query = 1; query < sequence.prompt_length && !repeat; ++query) {
        if (const Index key = std::ranges::find(text, text[query]) - text.begin(); key < query) repeat = {query, key};
      }
    }
  }

  void on_pattern(int layer, int head, Index sequence, const Matrix& pattern) override {
    if (const auto& repeat = repeats_[sequence]; repeat && grid_.head(layer, head).stack <= Stack::encoder) {
      const auto [query, key] = *repeat;
      scores_[sequence][layer * grid_.heads + head] = {pattern(query, query - 1), pattern(query, key),
                                                       pattern(query, key + 1)};
    }
  }

  bool has_repeat(Index sequence) const { return repeats_[sequence].has_value(); }
  const Behaviour& scores(Index sequence, const HeadId& head) const { return scores_[sequence][grid_.place_of(head)]; }

 private:
  HeadGrid grid_;
  std::vector<std::optional<std::pair<Index, Index>>> repeats_;
  std::vector<std::vector<Behaviour>> scores_;
};

/// Moves a running mean a share of the way to new scores.
void blend(Behaviour& mean, const Behaviour& scores, float share) {
  for (const auto score : {&Behaviour::previous, &Behaviour::duplicate, &Behaviour::induction})
    mean.*score += share * (scores.*score - mean.*score);
}

/// The direction in which a write raises the answer's deciding token: against the wrong one's, or against the average
/// token. The members of a list share their side equally.
Matrix answer_direction(const Transformer& model, const TokenizedPrompts::Row& row, const Matrix& average) {
  const auto mean_column = [&](std::span<const std::vector<TokenId>> members) -> Matrix {
    Matrix sum = Matrix::Zero(model.config.d_model, 1);
    for (const auto& member : members)
      sum += model.unembedding().read_block({0, member[row.deciding], model.config.d_model, 1});
    return sum / static_cast<float>(members.size());
  };
  if (row.answers == 0) return Matrix::Zero(model.config.d_model, 1);
  return mean_column(row.right()) - (row.has_wrong() ? mean_column(row.wrong()) : average);
}

Matrix average_unembedding(const Transformer& model) {
  Matrix average(model.config.d_model, 1);
  for (Index row = 0; row < average.rows(); ++row)
    average(row, 0) = model.unembedding().read_block({row, 0, 1, model.config.logits()}).mean();
  return average;
}

/// Each is one token, and then a stretch of random ones twice over.
Batch repeated_tokens(const Model& model, Index stretch, int seed) {
  const Config& config = model.config();
  std::vector<TokenId> words;  // the sandbox's other tokens were never trained
  if (model.sandbox && model.vocabulary.tokenizer) {
    const sandbox::Corpus corpus(model.vocabulary);
    for (const sandbox::WordClass& kind : sandbox::word_classes())
      std::ranges::transform(kind.words, std::back_inserter(words),
                             [&](std::string_view word) { return corpus.id(word); });
  }
  // An encoder expects its text between the tokens that the tokenizer puts there.
  const std::vector<TokenId> frame =
      config.is_causal(0) || !model.vocabulary.tokenizer ? std::vector<TokenId>() : model.vocabulary.encode("", false);
  Random random(seed);
  Batch batch;
  for (Index sequence = 0; sequence < kSequences; ++sequence) {
    std::vector<TokenId> ids(2 * stretch + 1, frame.size() > 1
                                                  ? frame.front()
                                                  : model.vocabulary.begin_token.value_or(config.decoder_start));
    for (Index at = 1; at <= stretch; ++at)
      ids[at] = ids[at + stretch] = words.empty() ? random.below(config.vocabulary) : random.pick(words);
    Prompt prompt = model.prompt_for(ids, config.has_encoder() ? ids : std::vector<TokenId>());
    if (!frame.empty()) prompt.text().push_back(frame.back());
    batch.add(std::move(prompt));
  }
  return batch;
}

/// What the plan keeps ablated, on random tokens. They have no corrupted prompt, so other random tokens are their
/// donors.
std::vector<Edit> background_on(const Model& model, const Batch& others, const ExperimentSpec& plan, const Means& means,
                                const Compute& compute) {
  const Config& config = model.config();
  std::set<Hook> hooks;
  for (const Site& site : plan.ablated) hooks.insert(site.hook);
  HookRecorder donors(config, hooks);
  if (!hooks.empty() && plan.ablation > Ablation::mean)
    forward({*model.transformer, others, plan.interventions, donors, compute});
  std::vector<Edit> edits;
  for (const Site& site : plan.ablated) {
    const int layer = config.layer_of(site.layer);
    const Site::Columns columns = site.columns(config);
    const Rows& rows = others.rows(config.has_encoder() && has_tokens_of_text(config, site));
    for (Index sequence = 0; sequence < others.sequences(); ++sequence) {
      Edit& edit = edits.emplace_back(Edit{.site = site, .sequence = sequence});
      if (plan.ablation == Ablation::zero) continue;
      const Index length = rows.length(sequence);
      edit.values = std::make_shared<const Matrix>(
          plan.ablation == Ablation::mean
              ? means.at({layer, site.hook}).rows(0, length, std::nullopt, columns)
              : Matrix(donors[site.hook][layer].block(rows.start(sequence), columns.first, length, columns.count)));
    }
  }
  return edits;
}

}  // namespace

std::string Behaviour::label() const {
  const float highest = std::max({previous, duplicate, induction});
  if (highest < kLeastScoreToLabel) return "";
  return highest == induction ? "induction" : (highest == previous ? "previous token" : "duplicate token");
}

std::vector<Behaviour> measure_behaviours(const Model& model, const Compute& compute, const ExperimentSpec& plan,
                                          const Means& means) {
  const Config& config = model.config();
  const Index stretch = std::min(model.sandbox ? 12 : 25, (config.context - (config.has_decoder() ? 1 : 2)) / 2);
  if (stretch < 2) return std::vector<Behaviour>(static_cast<std::size_t>(config.depth()) * config.heads);
  const Batch batch = repeated_tokens(model, stretch, 0);
  const std::vector<Edit> edits = background_on(model, repeated_tokens(model, stretch, 1), plan, means, compute);
  BehaviourScorer scorer(config, kSequences, stretch);
  forward({.model = *model.transformer,
           .batch = batch,
           .interventions = plan.interventions,
           .observer = scorer,
           .compute = compute,
           .edits = edits});
  return scorer.means();
}

void run_profiles(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
                  const std::function<void()>& report) {
  const Transformer& model = *tokenized.model().transformer;
  const Interventions& interventions = record.plan.interventions;
  record.method =
      "The push is what a head adds to the logit of the answer less the wrong one's, at the first token in which they "
      "differ; with no wrong answer, to that of its first token less the average logit. ";
  record.method +=
      model.config.has_dense_head()
          ? "It goes through each later norm, whose scale is held, and through no later sub-layer. The output "
            "head is run with and without it."
          : "It goes through the final norm, whose scale is held, and through no later layer.";
  if (model.config.has_encoder())
    record.method += " An encoder's heads reach the decoder only through cross-attention, so their push is 0.";
  record.method += " For the baseline: " + tokenized.describe_metric() + " " + tokenized.describe_conditions();
  const std::vector<HeadId> heads = record.plan.heads.empty() ? model.config.grid().all() : record.plan.heads;
  const Means means = measure_means(tokenized, compute);
  const std::vector<Behaviour> behaviours = measure_behaviours(tokenized.model(), compute, record.plan, means);
  const Matrix average = average_unembedding(model);
  record.baseline.assign(tokenized.prompts(), NAN);
  record.correct = 0;
  record.lines.clear();
  for (const HeadId& head : heads)
    record.lines.push_back(
        {.heads = {head}, .values = record.baseline, .behaviour = behaviours[model.config.grid().place_of(head)]});

  int repeating = 0;
  Matrix mean_writes = Matrix::Zero(std::ssize(heads), model.config.d_model);
  for (const TokenizedPrompts::Chunk& chunk : tokenized.chunks()) {
    const Replacements replacements(tokenized, chunk, means, compute);
    const Batch& batch = replacements.whole;
    std::vector<Index> rows(batch.sequences());
    for (Index i = 0; i < batch.sequences(); ++i)
      rows[i] = batch.start(i) + chunk.sequences[i].answer_row + tokenized.rows()[chunk.sequences[i].prompt].deciding;
    HeadRecorder recorder(tokenized, chunk, std::move(rows));
    const Matrix stream = forward({.model = model,
                                   .batch = batch,
                                   .interventions = interventions,
                                   .observer = recorder,
                                   .compute = compute,
                                   .edits = replacements.background()});
    const Matrix read = stream(TokenizedPrompts::rows_read(chunk), Eigen::placeholders::all);
    record.correct +=
        copy_values(tokenized.scores_of(chunk, read, tokenized.baseline_of(chunk, stream, compute.pool), compute.pool),
                    &record.baseline[chunk.first_prompt()]);
    for (Index i = 0; i < batch.sequences(); ++i) {
      const TokenizedPrompts::Sequence& sequence = chunk.sequences[i];
      if (i > 0 && sequence.prompt == chunk.sequences[i - 1].prompt) continue;

      const Matrix direction = answer_direction(model, tokenized.rows()[sequence.prompt], average);
      const float share = recorder.has_repeat(i) ? 1.0F / ++repeating : 0;
      for (Index at = 0; at < std::ssize(heads); ++at) {
        const Matrix write = recorder.write_of(heads[at], i, compute.pool);
        record.lines[at].values[sequence.prompt] = write.row(0).dot(direction.col(0));
        mean_writes.row(at) += write / tokenized.prompts();
        blend(record.lines[at].on_prompts, recorder.scores(i, heads[at]), share);
      }
    }
    record.progress = 0.9F * (chunk.first_prompt() + chunk.prompts()) / tokenized.prompts();
    report();
  }
  for (Index at = 0; at < std::ssize(heads); ++at) {
    throw_if_cancelled(compute.stop);
    ResultRow& line = record.lines[at];
    line.done = true;
    summarize(record, line, tokenized.groups());
    for (const auto& [token, logit] : promoted_tokens(model, mean_writes.row(at), 5, compute.pool))
      line.promotes.push_back(tokenized.model().vocabulary.output_text(token));
  }
}

}  // namespace llmx::lab
