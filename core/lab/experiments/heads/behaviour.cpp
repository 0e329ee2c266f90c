#include "core/lab/experiments/heads/behaviour.hpp"

#include "core/model/forward.hpp"
#include "core/sandbox/corpus.hpp"
#include "core/sandbox/curriculum.hpp"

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

/// Each is one token, and then a stretch of random ones twice over.
Batch repeated_tokens(const Model& model, Index stretch, int seed) {
  const Config& config = model.config();
  std::vector<TokenId> words;  // the sandbox's other tokens were never trained
  if (model.speaks_language()) {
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

/// What the setup keeps ablated, on random tokens. They have no corrupted prompt, so other random tokens are their
/// donors.
std::vector<Edit> background_on(const Ablator& ablator, const Batch& others) {
  const Model& model = ablator.tokenized.model();
  const Setup& setup = ablator.tokenized.setup();
  const Config& config = model.config();
  HookRecorder donors(config, ablator.hooks);
  if (!setup.ablated.empty() && setup.ablation > Ablation::mean)
    forward({*model.transformer, others, setup.interventions, donors, ablator.compute});
  std::vector<Edit> edits;
  for (const Site& site : setup.ablated) {
    const int layer = config.layer_of(site.layer);
    const Site::Columns columns = site.columns(config);
    const Rows& rows = others.rows(config.has_encoder() && has_tokens_of_text(config, site));
    for (Index sequence = 0; sequence < others.sequences(); ++sequence) {
      Edit& edit = edits.emplace_back(Edit{.site = site, .sequence = sequence});
      if (setup.ablation == Ablation::zero) continue;
      const Index length = rows.length(sequence);
      edit.values = std::make_shared<const Matrix>(
          setup.ablation == Ablation::mean
              ? ablator.means.at({layer, site.hook}).rows(0, length, {}, columns)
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

std::vector<Behaviour> measure_behaviours(const Model& model, const Compute& compute, const Ablator* ablator) {
  const Config& config = model.config();
  const Index stretch =
      std::min(model.sandbox ? std::min(12, (sandbox::sizes_of(model.sandbox->recipe.task).longest - 1) / 2) : 25,
               (config.context - (config.has_decoder() ? 1 : 2)) / 2);
  if (stretch < 2) return std::vector<Behaviour>(static_cast<std::size_t>(config.depth()) * config.heads);
  const Batch batch = repeated_tokens(model, stretch, 0);
  Interventions interventions;
  if (ablator != nullptr) {
    interventions = ablator->tokenized.setup().interventions;
    std::ranges::move(background_on(*ablator, repeated_tokens(model, stretch, 1)),
                      std::back_inserter(interventions.edits));
  }
  BehaviourScorer scorer(config, kSequences, stretch);
  forward({*model.transformer, batch, interventions, scorer, compute});
  return scorer.means();
}

}  // namespace llmx::lab
