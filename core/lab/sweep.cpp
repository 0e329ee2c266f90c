#include "core/lab/sweep.hpp"

#include <fmt/format.h>
#include <numeric>
#include "core/base/error.hpp"
#include "core/lab/statistics.hpp"
#include "core/model/forward.hpp"

namespace llmx::lab {
namespace {

constexpr std::size_t kMostValues = 8'000'000;

/// Keeps some of each layer's activations.
class HookRecorder : public Observer {
 public:
  HookRecorder(const Config& config, std::initializer_list<Hook> hooks) {
    for (const Hook hook : hooks) kept_[hook].resize(config.layers);
  }
  void on_activation(int layer, Hook hook, const Matrix& values) override {
    if (const auto found = kept_.find(hook); found != kept_.end()) found->second[layer] = values;
  }
  void on_memory(const Matrix& encoded) override { memory = encoded; }
  const std::vector<Matrix>& operator[](Hook hook) const { return kept_.at(hook); }

  Matrix memory;

 private:
  std::map<Hook, std::vector<Matrix>> kept_;
};

/// Each layer's z, averaged over the reference set.
struct Means {
  std::vector<Matrix> overall;      // [1, h·d_k]
  std::vector<Matrix> by_position;  // [positions, h·d_k], each over the prompts that reach it; none if not wanted
};

Means measure_means(const TokenizedPrompts& tokenized, const Compute& compute) {
  constexpr Index kTokensAtOnce = 512;
  const Transformer& model = *tokenized.model().transformer;
  const auto& reference = tokenized.reference();
  const bool by_position = tokenized.means_by_position();
  const Config& config = model.config;
  std::vector<Eigen::MatrixXd> sums(config.layers);    // [positions or 1, h·d_k]
  std::vector<Eigen::VectorXd> counts(config.layers);  // of the tokens in each of those rows
  for (int layer = 0; layer < config.layers; ++layer) {
    Index longest = 1;
    for (const Prompt& prompt : reference)
      longest = std::max(longest, std::ssize(config.in_encoder(layer) ? prompt.source : prompt.ids));
    sums[layer].setZero(by_position ? longest : 1, config.concat_width());
    counts[layer].setZero(sums[layer].rows());
  }
  for (std::size_t next = 0; next < reference.size();) {
    Batch batch;
    while (next < reference.size() && batch.rows(config.has_encoder()).size() < kTokensAtOnce)
      batch.add(reference[next++]);
    HookRecorder recorder(config, {Hook::z});
    forward({model, batch, tokenized.plan().interventions, recorder, compute});
    for (int layer = 0; layer < config.layers; ++layer) {
      const Rows& rows = batch.rows(config.in_encoder(layer));
      for (Index sequence = 0; sequence < batch.sequences(); ++sequence) {
        for (Index position = 0; position < rows.length(sequence); ++position) {
          const Index row = by_position ? position : 0;
          sums[layer].row(row) += recorder[Hook::z][layer].row(rows.start(sequence) + position).cast<double>();
          ++counts[layer][row];
        }
      }
    }
  }
  Means means;
  for (int layer = 0; layer < config.layers; ++layer) {
    means.overall.emplace_back((sums[layer].colwise().sum() / counts[layer].sum()).cast<float>());
    if (by_position)
      means.by_position.emplace_back((sums[layer].array().colwise() / counts[layer].array()).cast<float>());
  }
  return means;
}

/// One chunk of prompts with its baseline run. A variant starts from the baseline's heads in its own layer, and at
/// the first token that can change. Where every token can, prompts that start alike share that start.
class ChunkSweep {
 public:
  ChunkSweep(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk, const Means& means,
             const Compute& compute)
      : tokenized_(tokenized),
        chunk_(chunk),
        means_(means),
        compute_(compute),
        model_(*tokenized.model().transformer),
        whole_(TokenizedPrompts::batch_of(chunk)),
        base_(model_.config, {Hook::resid_pre, matched_keys(model_.config), Hook::v, Hook::z}),
        donors_(model_.config, {Hook::z}) {
    const Interventions& interventions = tokenized.plan().interventions;
    const Matrix stream = forward({model_, whole_, interventions, base_, compute});
    distribution_ = tokenized.baseline_of(chunk, stream, compute.pool);
    baseline = tokenized.scores_of(chunk, Matrix(stream(TokenizedPrompts::rows_read(chunk), Eigen::placeholders::all)),
                                   distribution_, compute.pool);
    if (!chunk.sequences.front().donor.ids.empty())
      forward({model_, TokenizedPrompts::batch_of(chunk, &TokenizedPrompts::Sequence::donor), interventions, donors_,
               compute});
    // Only under a mask are the earlier tokens out of a change's reach.
    const bool can_skip = interventions.switches.masks(model_.config, 0);
    shares_starts_ = chunk.sequences.front().donor.ids.empty() && !chunk.sequences.front().position;
    for (Index i = 0; i < whole_.sequences(); ++i) {
      earlier_.emplace_back();
      if (can_skip) earlier_.back() = shares_starts_ ? shared_start(i) : unchanged_start(i);
      skipped_.push_back(std::ssize(earlier_.back()));
      starts_.push_back(rows);
      rows += whole_.length(i) - skipped_.back();
    }
  }

  /// For each of the heads, which are of one layer, the score of each prompt.
  std::vector<std::vector<TokenizedPrompts::Score>> measure(std::span<const HeadId> heads) const {
    const Config& config = model_.config;
    const int layer = config.layer_of(heads.front());
    const bool in_encoder = config.in_encoder(layer);
    const Rows& own = whole_.rows(in_encoder);
    const std::vector<Index> read = TokenizedPrompts::rows_read(chunk_, skipped_);
    Batch batch;
    KeyValueCache past =
        shares_starts_ ? KeyValueCache() : KeyValueCache{{}, &base_[matched_keys(config)], &base_[Hook::v]};
    std::vector<Index> wanted;
    Matrix stream((in_encoder ? own.size() : rows) * std::ssize(heads), config.d_model);
    Matrix z(stream.rows(), config.concat_width());
    for (const HeadId& head : heads) {
      const Index origin = batch.rows(false).size();
      for (const Index row : read) wanted.push_back(origin + row);
      for (Index i = 0; i < whole_.sequences(); ++i) {
        const Index start = batch.rows(in_encoder).size();
        const Index count = own.length(i) - skipped_[i];
        Prompt rest = chunk_.sequences[i].tokens;
        rest.ids.erase(rest.ids.begin(), rest.ids.begin() + skipped_[i]);
        batch.add(std::move(rest));
        for (Index& row : past.rows.emplace_back(earlier_[i])) row += shares_starts_ ? origin : 0;
        stream.middleRows(start, count) = base_[Hook::resid_pre][layer].middleRows(own.start(i) + skipped_[i], count);
        z.middleRows(start, count) = base_[Hook::z][layer].middleRows(own.start(i) + skipped_[i], count);
        replace(head, i, z.block(start, config.head_offset(head.index), count, config.d_k));
      }
    }
    Observer keep_nothing;
    const Matrix memory = base_.memory.replicate(std::ssize(heads), 1);
    stream =
        run_layers({model_, batch, tokenized_.plan().interventions, keep_nothing, compute_, &past, &memory, wanted},
                   layer, std::move(stream), std::move(z));

    std::vector<std::vector<TokenizedPrompts::Score>> scores(heads.size());
    for (Index i = 0; i < std::ssize(heads); ++i)
      scores[i] = tokenized_.scores_of(chunk_, stream.middleRows(i * std::ssize(read), std::ssize(read)), distribution_,
                                       compute_.pool);
    return scores;
  }

  std::vector<TokenizedPrompts::Score> baseline;
  Index rows = 0;  // that each variant computes

 private:
  /// The baseline's rows for the tokens before the first that a variant changes.
  std::vector<Index> unchanged_start(Index i) const {
    const TokenizedPrompts::Sequence& sequence = chunk_.sequences[i];
    const std::vector<TokenId>& ids = sequence.tokens.ids;
    Index first = sequence.position.value_or(0);
    if (!sequence.donor.ids.empty())
      first = std::max(first, std::ranges::mismatch(ids, sequence.donor.ids).in1 - ids.begin());
    std::vector<Index> start(std::min(first, sequence.first_read()));
    std::iota(start.begin(), start.end(), whole_.start(i));
    return start;
  }

  /// A variant's own rows for the longest start that an earlier sequence has too.
  std::vector<Index> shared_start(Index i) const {
    const std::span ids = std::span(chunk_.sequences[i].tokens.ids).first(chunk_.sequences[i].first_read());
    std::vector<Index> start;
    for (Index other = 0; other < i; ++other) {
      const Index length = std::ranges::mismatch(ids, chunk_.sequences[other].tokens.ids).in1 - ids.begin();
      for (Index at = std::ssize(start); at < length; ++at)
        start.push_back(at < skipped_[other] ? earlier_[other][at] : starts_[other] + at - skipped_[other]);
    }
    return start;
  }

  /// `z` is the head's, for the tokens of sequence `i` that a variant computes.
  void replace(const HeadId& head, Index i, Eigen::Block<Matrix> z) const {
    const TokenizedPrompts::Sequence& sequence = chunk_.sequences[i];
    Index first = sequence.position.value_or(skipped_[i]);
    if (sequence.position && head.stack > Stack::encoder) first = sequence.answer_row;
    const Index count = sequence.position ? 1 : z.rows();
    // A position before the first difference from the donor has nothing to change.
    if (first >= skipped_[i]) z.middleRows(first - skipped_[i], count) = substitute(head, i, first, count);
  }

  Matrix substitute(const HeadId& head, Index sequence, Index first, Index count) const {
    const Config& config = model_.config;
    const Index column = config.head_offset(head.index);
    const int layer = config.layer_of(head);
    if (tokenized_.plan().ablation == Ablation::zero) return Matrix::Zero(count, config.d_k);
    if (tokenized_.plan().ablation != Ablation::mean)
      return donors_[Hook::z][layer].block(whole_.rows(config.in_encoder(layer)).start(sequence) + first, column, count,
                                           config.d_k);
    Matrix values(count, config.d_k);
    for (Index row = 0; row < count; ++row) {
      const bool has_own = !means_.by_position.empty() && first + row < means_.by_position[layer].rows();
      values.row(row) = (has_own ? means_.by_position : means_.overall)[layer].block(has_own ? first + row : 0, column,
                                                                                     1, config.d_k);
    }
    return values;
  }

  const TokenizedPrompts& tokenized_;
  TokenizedPrompts::Chunk chunk_;
  const Means& means_;
  const Compute& compute_;
  const Transformer& model_;
  Batch whole_;
  HookRecorder base_, donors_;
  Matrix distribution_;
  bool shares_starts_ = false;
  // For each sequence: the rows of the tokens that a variant skips, how many those are, and where the rest start.
  std::vector<std::vector<Index>> earlier_;
  std::vector<Index> skipped_, starts_;
};

void lay_out_lines(const TokenizedPrompts& tokenized, ExperimentResult& record) {
  const Config& config = tokenized.model().config();
  const std::vector<HeadId> heads = record.plan.heads.empty() ? config.grid().all() : record.plan.heads;
  if (heads.size() * tokenized.prompts() > kMostValues) {
    throw Error(
        "{} heads on {} prompts make more than the limit of {} results. Sweep fewer heads or prompts at a time.",
        heads.size(), tokenized.prompts(), kMostValues);
  }
  record.baseline.assign(tokenized.prompts(), NAN);
  record.correct = 0;
  for (std::size_t at = record.shard.index; at < heads.size(); at += record.shard.count)
    record.lines.push_back({.heads = {heads[at]}, .values = record.baseline, .correct = 0});
}

}  // namespace

void run_sweep(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
               const std::function<void()>& report) {
  constexpr Index kRowsAtOnce = 192;  // enough to be worth reading the weights for
  const Config& config = tokenized.model().config();
  const bool uses_means = record.plan.ablation == Ablation::mean;
  if (record.lines.empty()) lay_out_lines(tokenized, record);
  record.method = describe_ablation(record.plan, tokenized.means_by_position());
  if (config.has_encoder() && record.plan.position != "all")
    record.method += " A decoder's head is changed at its first token.";
  record.method += " " + tokenized.describe_metric() + " " + tokenized.describe_conditions();
  const Means means = uses_means ? measure_means(tokenized, compute) : Means();

  // A head's cost goes with the layers after it.
  const auto cost = [&](const ResultRow& line, std::size_t prompts) {
    return 1.0 * (config.layers - config.layer_of(line.heads[0])) * prompts;
  };
  double total = 1e-9;
  double done = 0;
  for (const ResultRow& line : record.lines) {
    total += cost(line, tokenized.prompts());
    done += cost(line, std::ranges::count_if(line.values, [](float value) { return !std::isnan(value); }));
  }

  for (const TokenizedPrompts::Chunk& chunk : tokenized.chunks()) {
    const std::size_t first = chunk.first_prompt();
    // The last layers come first: they are the quickest, so the picture fills in soonest.
    std::vector<ResultRow*> waiting;
    for (ResultRow& line : record.lines) {
      if (std::isnan(line.values[first])) waiting.insert(waiting.begin(), &line);
    }
    if (waiting.empty() && !std::isnan(record.baseline[first])) continue;
    const ChunkSweep chunk_sweep(tokenized, chunk, means, compute);
    if (std::isnan(record.baseline[first]))
      record.correct += copy_values(chunk_sweep.baseline, &record.baseline[first]);
    for (std::size_t next = 0; next < waiting.size();) {
      std::vector<HeadId> heads = {waiting[next]->heads[0]};
      while (next + heads.size() < waiting.size() &&
             waiting[next + heads.size()]->heads[0].sibling(0) == heads[0].sibling(0) &&
             chunk_sweep.rows * std::ssize(heads) < kRowsAtOnce)
        heads.push_back(waiting[next + heads.size()]->heads[0]);
      for (const std::vector<TokenizedPrompts::Score>& scores : chunk_sweep.measure(heads)) {
        ResultRow& line = *waiting[next++];
        line.correct += copy_values(scores, &line.values[first]);
        line.done = first + scores.size() == tokenized.prompts();
        // Going over all prompts after every chunk would make a large set quadratic.
        if (line.done || first < 2000) summarize(record, line, tokenized.groups());
        done += cost(line, scores.size());
      }
      record.progress = std::min(0.999F, static_cast<float>(done / total));
      report();
    }
  }
}

std::string describe_ablation(const ExperimentSpec& plan, std::optional<bool> by_position) {
  std::string where = fmt::format("at position {}", plan.position);
  if (plan.position == "all") where = "at every position";
  if (plan.position == "last") where = "at the prompt's last token";
  if (plan.prompts && plan.prompts->table.has(plan.position))
    where = fmt::format("at the token that the row's “{}” names", plan.position);
  const std::string reference = plan.reference ? plan.reference->name : "the prompts themselves";

  std::string mean = fmt::format("its mean over {}", reference);
  if (plan.mean != Mean::automatic) by_position = plan.mean == Mean::by_position;
  if (!by_position) {
    mean += ": position by position if all have one length, and otherwise over all positions";
  } else if (*by_position) {
    mean += ", position by position (beyond the longest prompt, over all positions)";
  } else {
    mean +=
        plan.mean == Mean::overall ? " and over all positions" : " and over all positions, since their lengths differ";
  }
  const std::array<std::string, 5> substitutes = {
      "0", mean,
      fmt::format("its value on another prompt of the same length, drawn from {} with seed {}", reference, plan.seed),
      "its value on the row's corrupted prompt", "its value on the row's prompt"};
  return fmt::format("{}ne head's output z, before its gain and the output projection, is replaced {} with {}.",
                     plan.ablation == Ablation::restore ? "The corrupted prompt runs, and o" : "O", where,
                     substitutes.at(static_cast<std::size_t>(plan.ablation)));
}

}  // namespace llmx::lab
