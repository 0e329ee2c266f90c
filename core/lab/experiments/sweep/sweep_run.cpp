// Which rows a sweep estimates and measures, and in which order.
#include "core/base/error.hpp"
#include "core/lab/experiments/sweep/chunk_sweep.hpp"
#include "core/lab/results/result.hpp"

namespace llmx::lab {
namespace {

/// Going over all prompts after every chunk would make a large set quadratic.
constexpr std::size_t kMostPromptsSummarizedEarly = 2000;

/// An estimate is off if it misses a measured effect by more than this share of the largest one.
constexpr float kTolerance = 0.1F;
constexpr float kRounding = 1e-4F;
constexpr std::size_t kMostSampled = 20;  // in each round
constexpr std::size_t kGrowth = 16;       // so that the second round has all of GPT-2's heads

void keep_own_shard(ExperimentResult& result) {
  std::vector<ResultRow> own;
  for (std::size_t at = result.shard.index; at < result.rows.size(); at += result.shard.count)
    own.push_back(std::move(result.rows[at]));
  result.rows = std::move(own);
}

void lay_out_rows(const Sweep& sweep, const TokenizedPrompts& tokenized, ExperimentResult& result) {
  result.baseline.assign(tokenized.prompts(), NAN);
  result.correct = 0;
  for (const Target& target : sweep.targets(tokenized))
    result.rows.push_back({.sites = {target.site},
                           .position = target.position,
                           .values = result.baseline,
                           .correct = sweep.estimates ? NAN : 0,
                           .is_estimated = sweep.estimates});
  // Every shard estimates all, which costs no more, so that they agree on which are the largest.
  if (!sweep.estimates) keep_own_shard(result);
  std::vector<std::string>& tokens = result.own.edit<SweepFindings>().tokens = tokenized.span_names();
  if (!result.spec.goes_by_position() || result.spec.goes_by_spans()) return;
  // Where the corrupted prompt runs, it is the prompt's own tokens that are restored.
  const TokenizedPrompts::Sequence& first = tokenized.sequences().front();
  std::vector<TokenId> ids = tokenized.rows().front().prompt;
  if (result.spec.ablation == Ablation::restore) {
    ids = first.donor.text();
    // An answer of several tokens has widened its mask.
    if (tokenized.model().config().output == Output::masked_token)
      ids.erase(ids.begin() + first.answer_row, ids.end() - (first.prompt_length - first.answer_row));
  }
  for (const TokenId id : ids) tokens.push_back(tokenized.model().vocabulary.token_text(id));
  tokens.resize(first.prompt_length);
}

/// The rows, from the largest `key` down.
template <class Key>
std::vector<ResultRow*> ordered_by(ExperimentResult& result, const Key& key) {
  std::vector<ResultRow*> rows;
  rows.reserve(result.rows.size());
  for (ResultRow& row : result.rows) rows.push_back(&row);
  std::ranges::stable_sort(rows, std::greater(), [&](const ResultRow* row) { return key(*row); });
  return rows;
}

std::vector<ResultRow*> by_estimate(ExperimentResult& result) {
  return ordered_by(result, [](const ResultRow& row) { return std::abs(row.own.as<RowEstimate>().first_order); });
}

/// They are the quickest, so the picture fills in soonest.
std::vector<ResultRow*> last_layers_first(ExperimentResult& result) {
  return ordered_by(result, [](const ResultRow& row) {
    return std::tuple(row.site().layer, row.position, row.site().unit, row.site().direction);
  });
}

class SweepRun {
 public:
  SweepRun(const Sweep& sweep, const ExperimentRun& run)
      : sweep_(sweep),
        tokenized_(run.tokenized),
        result_(run.result),
        report_(run.report),
        ablator_(run.tokenized, run.compute, {sweep.hook()}) {}

  void measure_clean() {
    if (result_.spec.ablation != Ablation::restore || tokenized_.row_with_mask_elsewhere()) return;
    std::vector<float>& clean = result_.own.edit<SweepFindings>().clean;
    clean.resize(tokenized_.prompts(), NAN);
    for (const TokenizedPrompts::Chunk& chunk : tokenized_.chunks()) {
      if (!std::isnan(clean[chunk.first_prompt()])) continue;
      copy_values(Replacements(ablator_, chunk).score_clean(), &clean[chunk.first_prompt()]);
      report_(result_.progress);
    }
  }

  void estimate() {
    if (!std::isnan(result_.baseline.back())) return;
    const std::vector<Target> targets = sweep_.targets(tokenized_);
    if (targets.size() != result_.rows.size()) throw Error("This run lacks some of its results. Start a new one.");
    for (const TokenizedPrompts::Chunk& chunk : tokenized_.chunks()) {
      const std::size_t first = chunk.first_prompt();
      if (!std::isnan(result_.baseline[first])) continue;
      const ChunkEstimate estimate = estimate_effects(sweep_, ablator_, chunk, targets);
      result_.correct += copy_values(estimate.baseline, &result_.baseline[first]);
      const std::size_t end = first + chunk.prompts();
      ablator_.compute.pool.for_each(std::ssize(targets), [&](Index at) {
        ResultRow& row = result_.rows[at];
        for (std::size_t prompt = first; prompt < end; ++prompt)
          row.values[prompt] = result_.baseline[prompt] + estimate.effects(at, static_cast<Index>(prompt - first));
        row.done = end == tokenized_.prompts();
        if (row.done || first < kMostPromptsSummarizedEarly) summarize(row);
        row.own.edit<RowEstimate>().first_order = row.effect.mean;
      });
      report_(share_of_estimate() * end / tokenized_.prompts());
    }
  }

  /// Measures the largest estimates, and then ever more of them for as long as the estimate is off.
  void confirm() {
    const Shard& shard = result_.shard;
    // A shard that has dropped the others' rows has chosen all of its own.
    if (result_.rows.size() != sweep_.targets(tokenized_).size()) return measure();
    const std::vector<ResultRow*> order = by_estimate(result_);
    std::size_t wanted = sweep_.confirm == 0 ? 0 : std::max(sweep_.confirm, Sweep::kFewestConfirmed);
    float largest = 0;
    for (std::size_t done = 0; done < std::min(wanted, order.size()); wanted *= kGrowth) {
      const std::span round = first_few(order, wanted).subspan(done);
      done += round.size();
      for (ResultRow* row : round)
        row->own.edit<RowEstimate>().is_to_confirm =
            (row - result_.rows.data()) % shard.count == shard.index || row->own.as<RowEstimate>().is_to_confirm;
      // Every shard measures the sample that decides, so that all go equally far.
      std::vector<ResultRow*> sample(done == order.size() ? 0 : std::min(kMostSampled, round.size()));
      for (std::size_t at = 0; at < sample.size(); ++at)
        (sample[at] = round[at * round.size() / sample.size()])->own.edit<RowEstimate>().is_to_confirm = true;
      measure();

      float error = 0;
      for (const ResultRow* row : sample) {
        largest = std::max(largest, std::abs(row->effect.mean));
        error = std::max(error, std::abs(row->effect.mean - row->own.as<RowEstimate>().first_order));
      }
      if (error <= kTolerance * largest + kRounding) break;
    }
    keep_own_shard(result_);
  }

  void measure() {
    total_ = 1e-9;
    done_ = 0;
    std::vector<ResultRow*> order = sweep_.estimates ? by_estimate(result_) : last_layers_first(result_);
    std::erase_if(order,
                  [&](const ResultRow* row) { return sweep_.estimates && !row->own.as<RowEstimate>().is_to_confirm; });
    for (const ResultRow* row : order) {
      total_ += cost(*row, tokenized_.prompts());
      done_ += cost(*row, measured_prompts(*row));
    }
    for (const TokenizedPrompts::Chunk& chunk : tokenized_.chunks()) {
      const std::size_t first = chunk.first_prompt();
      std::vector<ResultRow*> waiting = order;
      std::erase_if(waiting, [&](const ResultRow* row) {
        return sweep_.estimates ? row->own.as<RowEstimate>().confirmed_prompts > first
                                : !std::isnan(row->values[first]);
      });
      if (!waiting.empty() || std::isnan(result_.baseline[first])) measure_chunk(chunk, waiting);
    }
  }

 private:
  void measure_chunk(const TokenizedPrompts::Chunk& chunk, std::span<ResultRow* const> waiting) {
    constexpr Index kRowsAtOnce = 192;  // enough to be worth reading the weights for
    const ChunkSweep sweep(sweep_, ablator_, chunk);
    const std::size_t first = chunk.first_prompt();
    if (std::isnan(result_.baseline[first])) result_.correct += copy_values(sweep.baseline, &result_.baseline[first]);
    while (!waiting.empty()) {
      std::vector<Target> targets = {sweep_.target_of(*waiting.front())};
      const auto most = static_cast<std::size_t>(ceil_div(kRowsAtOnce, sweep.rows_for(targets[0])));
      for (const ResultRow* row : waiting.first(std::min(most, waiting.size())).subspan(1)) {
        if (row->site().layer != targets[0].site.layer || row->position != targets[0].position) break;
        targets.push_back(sweep_.target_of(*row));
      }
      for (const Scores& scores : sweep.measure(targets)) {
        keep(*waiting.front(), first, scores);
        waiting = waiting.subspan(1);
      }
      report_(share_of_estimate() + (1 - share_of_estimate()) * done_ / total_);
    }
  }

  void keep(ResultRow& row, std::size_t first, const Scores& scores) {
    const bool is_last = first + scores.size() == tokenized_.prompts();
    row.correct = (first == 0 ? 0 : row.correct) + copy_values(scores, &row.values[first]);
    row.done = row.done || is_last;
    row.is_estimated = row.is_estimated && !is_last;
    if (sweep_.estimates) row.own.edit<RowEstimate>().confirmed_prompts = first + scores.size();
    if (is_last || (!row.done && first < kMostPromptsSummarizedEarly)) summarize(row);
    done_ += cost(row, scores.size());
  }

  void summarize(ResultRow& row) const {
    result_.summarize(row, tokenized_.groups());
    std::vector<float> gaps = result_.own.as<SweepFindings>().clean;
    if (gaps.empty()) return;
    std::ranges::transform(gaps, result_.baseline, gaps.begin(), std::minus());
    Estimate share{std::abs(mean_of(gaps)) > 0 ? row.effect.mean / mean_of(gaps) : NAN};
    if (row.done) share = bootstrap_ratio(result_.effects(row), gaps, tokenized_.groups(), result_.spec.seed);
    row.own.edit<RowEstimate>().recovered = share;
  }

  std::size_t measured_prompts(const ResultRow& row) const {
    if (sweep_.estimates) return row.own.as<RowEstimate>().confirmed_prompts;
    return count_measured(row.values);
  }

  /// It goes with the layers after the site.
  double cost(const ResultRow& row, std::size_t prompts) const {
    const Config& config = tokenized_.model().config();
    return 1.0 * (config.depth() - config.layer_of(row.site().layer)) * prompts;
  }

  /// Of the whole work. The estimate takes about as long as measuring six sites.
  double share_of_estimate() const {
    return sweep_.estimates ? 6.0 / (6 + std::min<double>(sweep_.confirm, result_.rows.size())) : 0;
  }

  const Sweep& sweep_;
  const TokenizedPrompts& tokenized_;
  ExperimentResult& result_;
  const std::function<void(double)>& report_;
  Ablator ablator_;
  double total_ = 0, done_ = 0;  // of the measuring
};

}  // namespace

void Sweep::run(const ExperimentRun& run) const {
  const auto& [tokenized, result, compute, report] = run;
  const Config& config = tokenized.model().config();
  if (result.rows.empty() && result.baseline.empty()) lay_out_rows(*this, tokenized, result);
  result.method = describe(result.spec, tokenized.mean_over());
  if (config.has_encoder() && result.spec.position != "all")
    result.method += site == SiteKind::head || site == SiteKind::edge
                         ? " A decoder's head is changed at its first token."
                         : " What has the decoder's tokens is changed at the first.";
  if (config.heads_per_key > 1 && is_of_keys(hook()))
    result.method += fmt::format(" {} heads share these, and so have one effect.", config.heads_per_key);
  if (result.spec.ablation == Ablation::restore)
    result.method += " The share recovered is the effect over (clean − baseline), where clean is the prompt itself.";
  result.method += " " + tokenized.describe_metric() + " " + tokenized.describe_conditions();

  SweepRun sweep(*this, run);
  sweep.measure_clean();
  if (!estimates) return sweep.measure();
  sweep.estimate();
  sweep.confirm();
}

std::vector<Edit> Sweep::edits_of(const ExperimentResult& /*result*/, const ResultRow& row,
                                  const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk,
                                  const Compute& compute) const {
  return ChunkSweep(*this, Ablator(tokenized, compute, {hook()}), chunk).edits_for(target_of(row));
}

std::optional<EstimateCheck> check_estimate(const ExperimentResult& result) {
  constexpr std::size_t kFewest = 3;
  std::vector<float> estimated;
  std::vector<float> measured;
  float largest_error = 0;
  for (const ResultRow& row : result.rows) {
    if (row.is_estimated || std::isnan(row.own.as<RowEstimate>().first_order)) continue;
    estimated.push_back(row.own.as<RowEstimate>().first_order);
    measured.push_back(row.effect.mean);
    largest_error = std::max(largest_error, std::abs(estimated.back() - measured.back()));
  }
  if (measured.size() < kFewest) return std::nullopt;
  return EstimateCheck{measured.size(), correlation(estimated, measured), largest_error};
}

}  // namespace llmx::lab
