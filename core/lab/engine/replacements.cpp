#include "core/lab/engine/replacements.hpp"

#include "core/lab/engine/noise.hpp"
#include "core/model/forward.hpp"

namespace llmx::lab {
namespace {

std::set<Hook> with_all(std::set<Hook> hooks, std::set<Hook> more) {
  hooks.merge(more);
  return hooks;
}

/// Adds up each activation over the tokens of one batch after another.
class MeanRecorder : public Observer {
 public:
  MeanRecorder(const Config& config, std::set<Hook> hooks, MeanOver over)
      : config_(config), hooks_(std::move(hooks)), over_(over) {}

  void on_activation(int layer, Hook hook, const Matrix& values) override {
    if (!hooks_.contains(hook)) return;
    Totals& totals = totals_[{layer, hook}];
    const bool is_text = has_tokens_of_text(config_, {config_.head(layer, 0), hook});
    const Rows& rows = batch.rows(config_.has_encoder() && is_text);
    for (Index sequence = 0; sequence < batch.sequences(); ++sequence) {
      const Index placed = over_ == MeanOver::position ? rows.length(sequence) : 1;
      totals.by_position.resize(std::max<std::size_t>(totals.by_position.size(), placed));
      for (Index position = 0; position < rows.length(sequence); ++position) {
        const auto row = values.row(rows.start(sequence) + position);
        if (position < placed) totals.by_position[position].add(row);
        if (position > 0) totals.later.add(row);
        if (position == 0 || over_ != MeanOver::named || !is_text) continue;
        totals.named.resize(std::max(totals.named.size(), spans[sequence].size()));
        for (std::size_t at = 0; at < spans[sequence].size(); ++at) {
          if (spans[sequence][at].contains(position)) totals.named[at].add(row);
        }
      }
    }
  }

  bool wants_directions() const override { return hooks_.contains(Hook::direction); }

  std::map<std::pair<int, Hook>, MeanActivation> means() const {
    std::map<std::pair<int, Hook>, MeanActivation> all;
    for (const auto& [key, totals] : totals_) {
      MeanActivation& mean = all[key];
      mean.later = (totals.later.count > 0 ? totals.later : totals.by_position[0]).mean();
      for (const Total& span : totals.named) mean.named.push_back(span.count > 0 ? span.mean() : mean.later);
      mean.by_position.resize(std::ssize(totals.by_position), mean.later.cols());
      for (Index at = 0; at < mean.by_position.rows(); ++at) mean.by_position.row(at) = totals.by_position[at].mean();
    }
    return all;
  }

  Batch batch;                                // that is running
  std::vector<std::vector<TokenSpan>> spans;  // that the setup names in each of its sequences

 private:
  struct Total {
    Eigen::RowVectorXd sum;
    double count = 0;

    void add(const Eigen::Ref<const Eigen::RowVectorXf>& row) {
      if (count++ == 0) sum.setZero(row.size());
      sum += row.cast<double>();
    }
    Matrix mean() const { return (sum / count).cast<float>(); }
  };
  struct Totals {
    std::vector<Total> by_position, named;
    Total later;
  };
  const Config& config_;
  std::set<Hook> hooks_;
  MeanOver over_;
  std::map<std::pair<int, Hook>, Totals> totals_;
};

}  // namespace

Matrix MeanActivation::rows(Index first, Index count, std::span<const TokenSpan> spans, Site::Columns columns) const {
  Matrix values(count, columns.count);
  for (Index at = first; at < first + count; ++at) {
    const auto span = std::ranges::find_if(spans, [at](const TokenSpan& each) { return each.contains(at); });
    const bool is_named = span != spans.end() && span - spans.begin() < std::ssize(named);
    const Matrix& shared = is_named ? named[span - spans.begin()] : later;
    values.row(at - first) =
        (at < by_position.rows() ? by_position.row(at) : shared.row(0)).segment(columns.first, columns.count);
  }
  return values;
}

HookRecorder::HookRecorder(const Config& config, const std::set<Hook>& hooks) : keys(config.depth()), config_(config) {
  for (const Hook hook : hooks) kept_[hook].resize(config.depth());
}

void HookRecorder::on_activation(int layer, Hook hook, const Matrix& values) {
  if (const auto found = kept_.find(hook); found != kept_.end()) found->second[layer] = values;
  if (hook == matched_keys(config_.layers[layer]) && kept_.contains(Hook::v)) keys[layer] = values;
}

bool has_tokens_of_text(const Config& config, const Site& site) {
  return !config.has_encoder() || site.layer.stack == Stack::encoder ||
         (site.layer.stack == Stack::cross && is_of_keys(site.hook));
}

Ablator::Ablator(const TokenizedPrompts& prompts, const Compute& own_compute, std::set<Hook> own_hooks)
    : tokenized(prompts), compute(own_compute), hooks(std::move(own_hooks)) {
  constexpr Index kTokensAtOnce = 512;
  for (const Site& site : tokenized.setup().ablated) hooks.insert(site.hook);
  if (tokenized.setup().takes_noise()) noise = noise_deviation(tokenized);
  if (tokenized.setup().ablation != Ablation::mean) return;
  const Transformer& model = *tokenized.model().transformer;
  const auto& reference = tokenized.reference();
  MeanRecorder recorder(model.config, hooks, tokenized.mean_over());
  for (std::size_t next = 0; next < reference.size();) {
    recorder.batch = {};
    recorder.spans.clear();
    for (; next < reference.size() && recorder.batch.rows(model.config.has_encoder()).size() < kTokensAtOnce; ++next) {
      recorder.batch.add(reference[next].tokens);
      recorder.spans.push_back(reference[next].spans);
    }
    forward({model, recorder.batch, tokenized.setup().interventions, recorder, compute});
  }
  means = recorder.means();
}

Replacements::Replacements(const Ablator& ablator, const TokenizedPrompts::Chunk& own_chunk, std::set<Hook> more)
    : tokenized(ablator.tokenized),
      compute(ablator.compute),
      chunk(own_chunk),
      whole(TokenizedPrompts::batch_of(chunk)),
      ablator_(ablator),
      donors_(tokenized.model().config(), with_all(std::move(more), ablator.hooks)) {
  if (tokenized.setup().takes_noise()) noise_ = noise_edits(tokenized, chunk, ablator.noise, compute);
  const bool restores = tokenized.setup().ablation == Ablation::restore;
  if (restores) background_ = noise_;
  if (has_donors())
    run(TokenizedPrompts::batch_of(chunk, &TokenizedPrompts::Sequence::donor),
        first_few(noise_, restores ? 0 : SIZE_MAX), &donors_);
  for (const Site& site : tokenized.setup().ablated) {
    for (Index sequence = 0; sequence < whole.sequences(); ++sequence)
      background_.push_back(filled({.site = site, .sequence = sequence}, /*is_background=*/true));
  }
}

Matrix Replacements::run(const Batch& batch, std::span<const Edit> edits, Observer* observer,
                         const Interventions* others) const {
  Observer keep_nothing;
  Pass pass{*tokenized.model().transformer, batch, others != nullptr ? *others : tokenized.setup().interventions,
            observer != nullptr ? *observer : keep_nothing, compute};
  pass.edits = edits;
  return forward(pass);
}

Scores Replacements::score(const Batch& batch, std::span<const Edit> edits, const Interventions* others) const {
  const Matrix baseline = tokenized.setup().metric == Metric::kl
                              ? tokenized.baseline_of(chunk, run(whole, background_), compute.pool)
                              : Matrix();
  const Matrix read = run(batch, edits, nullptr, others)(TokenizedPrompts::rows_read(chunk), Eigen::placeholders::all);
  return tokenized.scores_of(chunk, read, baseline, compute.pool);
}

Scores Replacements::score_clean() const {
  return score(TokenizedPrompts::batch_of(chunk, &TokenizedPrompts::Sequence::donor),
               std::span(background_).subspan(noise_.size()));
}

const Rows& Replacements::rows_of(const Site& site) const {
  const Config& config = tokenized.model().config();
  return whole.rows(config.has_encoder() && has_tokens_of_text(config, site));
}

Edit Replacements::place(const Target& target, Index sequence) const {
  const TokenizedPrompts::Sequence& own = chunk.sequences[sequence];
  std::optional<TokenSpan> span = tokenized.span_in(own, target.position);
  if (!span) return {.site = target.site, .sequence = sequence};
  if (!has_tokens_of_text(tokenized.model().config(), target.site)) span = TokenSpan{own.answer_row, 1};
  return {.site = target.site, .first = span->first, .count = span->count, .sequence = sequence};
}

Edit Replacements::knock_out(const Target& target, Index sequence) const {
  const TokenizedPrompts::Sequence& own = chunk.sequences[sequence];
  const TokenSpan all{0, Edit::kToTheEnd};
  TokenSpan from = own.places.blocked.value_or(all);
  if (own.places.blocked && target.site.layer.stack == Stack::cross) from = {own.answer_row, 1};
  const TokenSpan to = tokenized.span_in(own, target.position).value_or(all);
  return {.site = target.site,
          .first = from.first,
          .count = to.count > 0 ? from.count : 0,
          .sequence = sequence,
          .kind = EditKind::block,
          .first_key = to.first,
          .key_count = to.count};
}

Matrix Replacements::values(const Site& site, Index sequence, Index first, Index count, bool is_background) const {
  const Config& config = tokenized.model().config();
  const auto [column, width] = site.columns(config);
  const int layer = config.layer_of(site.layer);
  if (has_donors()) return donors_[site.hook][layer].block(rows_of(site).start(sequence) + first, column, count, width);
  if (tokenized.setup().ablation == Ablation::zero) return Matrix::Zero(count, width);
  const std::span named = first_few(chunk.sequences[sequence].places.spans, is_background ? 0 : SIZE_MAX);
  return ablator_.means.at({layer, site.hook}).rows(first, count, named, {column, width});
}

Edit Replacements::filled(Edit edit, bool is_background) const {
  if (tokenized.setup().ablation == Ablation::zero) return edit;
  const Index sequence = edit.sequence.value_or(0);
  const Index count = std::min(edit.count, rows_of(edit.site).length(sequence) - edit.first);
  edit.values = std::make_shared<const Matrix>(values(edit.site, sequence, edit.first, count, is_background));
  return edit;
}

std::vector<Edit> Replacements::edits(const Target& target, float gain) const {
  const int blocks = tokenized.model().config().grid().blocks_in(target.site.layer.stack);
  const int end = target.site.layer.block + std::min(target.layers, blocks - target.site.layer.block);
  std::vector<Edit> all;
  for (Target own = target; own.site.layer.block < end; ++own.site.layer.block) {
    for (Index sequence = 0; sequence < whole.sequences(); ++sequence) {
      const bool blocks_attention = own.site.hook == Hook::scores;
      Edit edit = blocks_attention ? knock_out(own, sequence) : place(own, sequence);
      edit.scale = gain;
      if (edit.count > 0) all.push_back(blocks_attention ? edit : filled(edit));
    }
  }
  return all;
}

std::vector<Edit> Replacements::with_background(std::span<const Site> sites, float gain) const {
  std::vector<Edit> all;
  for (const Site& site : sites) append(all, edits({site}, gain));
  append(all, background_);
  return all;
}

}  // namespace llmx::lab
