#include "core/lab/sweep.hpp"

#include "core/base/error.hpp"
#include "core/lab/first_order.hpp"
#include "core/lab/sites.hpp"
#include "core/lab/statistics.hpp"
#include "core/lab/sweep_targets.hpp"

namespace llmx::lab {
namespace {

/// Going over all prompts after every chunk would make a large set quadratic.
constexpr std::size_t kMostPromptsSummarizedEarly = 2000;

/// An estimate is off if it misses a measured effect by more than this share of the largest one.
constexpr float kTolerance = 0.1F;
constexpr float kRounding = 1e-4F;
constexpr std::size_t kMostSampled = 20;  // in each round
constexpr std::size_t kGrowth = 16;       // so that the second round has all of GPT-2's heads

Target target_of(const ResultRow& line) { return {line.swept(), line.position}; }

void keep_own_shard(ExperimentResult& record) {
  std::vector<ResultRow> own;
  for (std::size_t at = record.shard.index; at < record.lines.size(); at += record.shard.count)
    own.push_back(std::move(record.lines[at]));
  record.lines = std::move(own);
}

void lay_out_lines(const TokenizedPrompts& tokenized, ExperimentResult& record) {
  record.baseline.assign(tokenized.prompts(), NAN);
  record.correct = 0;
  for (const Target& target : sweep_targets(tokenized)) {
    ResultRow& line = record.lines.emplace_back(ResultRow{.values = record.baseline,
                                                          .correct = record.plan.estimates ? NAN : 0,
                                                          .site = target.site,
                                                          .position = target.position});
    if (const auto head = target.site.head()) line.heads = {*head};
  }
  // Every shard estimates all, which costs no more, so that they agree on which are the largest.
  if (!record.plan.estimates) keep_own_shard(record);
  if (!record.plan.goes_by_position()) return;
  // Where the corrupted prompt runs, it is the prompt's own tokens that are restored.
  const TokenizedPrompts::Sequence& first = tokenized.sequences().front();
  std::vector<TokenId> ids = tokenized.rows().front().prompt;
  if (record.plan.ablation == Ablation::restore) {
    ids = first.donor.text();
    // An answer of several tokens has widened its mask.
    if (tokenized.model().config().output == Output::masked_token)
      ids.erase(ids.begin() + first.answer_row, ids.end() - (first.prompt_length - first.answer_row));
  }
  for (const TokenId id : ids) record.tokens.push_back(tokenized.model().vocabulary.token_text(id));
  record.tokens.resize(first.prompt_length);
}

/// The lines, from the largest `key` down.
template <class Key>
std::vector<ResultRow*> ordered_by(ExperimentResult& record, const Key& key) {
  std::vector<ResultRow*> lines;
  lines.reserve(record.lines.size());
  for (ResultRow& line : record.lines) lines.push_back(&line);
  std::ranges::stable_sort(lines, std::greater(), [&](const ResultRow* line) { return key(*line); });
  return lines;
}

std::vector<ResultRow*> by_estimate(ExperimentResult& record) {
  return ordered_by(record, [](const ResultRow& line) { return std::abs(line.first_order); });
}

/// They are the quickest, so the picture fills in soonest.
std::vector<ResultRow*> last_layers_first(ExperimentResult& record) {
  return ordered_by(
      record, [](const ResultRow& line) { return std::tuple(line.swept().layer, line.position, line.swept().unit); });
}

class Sweep {
 public:
  Sweep(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
        const std::function<void()>& report)
      : tokenized_(tokenized),
        record_(record),
        compute_(compute),
        report_(report),
        means_(measure_means(tokenized, compute)) {}

  void estimate() {
    if (!std::isnan(record_.baseline.back())) return;
    const std::vector<Target> targets = sweep_targets(tokenized_);
    if (targets.size() != record_.lines.size()) throw Error("This run lacks some of its results. Start a new one.");
    for (const TokenizedPrompts::Chunk& chunk : tokenized_.chunks()) {
      const std::size_t first = chunk.first_prompt();
      if (!std::isnan(record_.baseline[first])) continue;
      const ChunkEstimate estimate = estimate_effects(tokenized_, chunk, means_, targets, compute_);
      record_.correct += copy_values(estimate.baseline, &record_.baseline[first]);
      const std::size_t end = first + chunk.prompts();
      compute_.pool.for_each(std::ssize(targets), [&](Index at) {
        ResultRow& line = record_.lines[at];
        for (std::size_t prompt = first; prompt < end; ++prompt)
          line.values[prompt] = record_.baseline[prompt] + estimate.effects(at, static_cast<Index>(prompt - first));
        line.done = end == tokenized_.prompts();
        if (line.done || first < kMostPromptsSummarizedEarly) summarize(record_, line, tokenized_.groups());
        line.first_order = line.effect.mean;
      });
      show_progress(share_of_estimate() * end / tokenized_.prompts());
    }
  }

  /// Measures the largest estimates, and then ever more of them for as long as the estimate is off.
  void confirm() {
    const Shard& shard = record_.shard;
    // A shard that has dropped the others' lines has chosen all of its own.
    if (record_.lines.size() != sweep_targets(tokenized_).size()) return measure();
    const std::vector<ResultRow*> order = by_estimate(record_);
    std::size_t wanted = record_.plan.confirm == 0 ? 0 : std::max(record_.plan.confirm, kFewestConfirmed);
    float largest = 0;
    for (std::size_t done = 0; done < std::min(wanted, order.size()); wanted *= kGrowth) {
      const std::span round = std::span(order).first(std::min(wanted, order.size())).subspan(done);
      done += round.size();
      for (ResultRow* line : round)
        line->is_to_confirm = (line - record_.lines.data()) % shard.count == shard.index || line->is_to_confirm;
      // Every shard measures the sample that decides, so that all go equally far.
      std::vector<ResultRow*> sample(done == order.size() ? 0 : std::min(kMostSampled, round.size()));
      for (std::size_t at = 0; at < sample.size(); ++at)
        (sample[at] = round[at * round.size() / sample.size()])->is_to_confirm = true;
      measure();

      float error = 0;
      for (const ResultRow* line : sample) {
        largest = std::max(largest, std::abs(line->effect.mean));
        error = std::max(error, std::abs(line->effect.mean - line->first_order));
      }
      if (error <= kTolerance * largest + kRounding) break;
    }
    keep_own_shard(record_);
  }

  void measure() {
    total_ = 1e-9;
    done_ = 0;
    std::vector<ResultRow*> order = record_.plan.estimates ? by_estimate(record_) : last_layers_first(record_);
    std::erase_if(order, [&](const ResultRow* line) { return record_.plan.estimates && !line->is_to_confirm; });
    for (const ResultRow* line : order) {
      total_ += cost(*line, tokenized_.prompts());
      done_ += cost(*line, measured_prompts(*line));
    }
    for (const TokenizedPrompts::Chunk& chunk : tokenized_.chunks()) {
      const std::size_t first = chunk.first_prompt();
      std::vector<ResultRow*> waiting = order;
      std::erase_if(waiting, [&](const ResultRow* line) {
        return record_.plan.estimates ? line->confirmed_prompts > first : !std::isnan(line->values[first]);
      });
      if (!waiting.empty() || std::isnan(record_.baseline[first])) measure_chunk(chunk, waiting);
    }
  }

 private:
  void measure_chunk(const TokenizedPrompts::Chunk& chunk, std::span<ResultRow* const> waiting) {
    constexpr Index kRowsAtOnce = 192;  // enough to be worth reading the weights for
    const ChunkSweep sweep(tokenized_, chunk, means_, compute_);
    const std::size_t first = chunk.first_prompt();
    if (std::isnan(record_.baseline[first])) record_.correct += copy_values(sweep.baseline, &record_.baseline[first]);
    while (!waiting.empty()) {
      std::vector<Target> targets = {target_of(*waiting.front())};
      const auto most = static_cast<std::size_t>(ceil_div(kRowsAtOnce, sweep.rows_for(targets[0])));
      for (const ResultRow* line : waiting.first(std::min(most, waiting.size())).subspan(1)) {
        if (line->swept().layer != targets[0].site.layer || line->position != targets[0].position) break;
        targets.push_back(target_of(*line));
      }
      for (const Scores& scores : sweep.measure(targets)) {
        keep(*waiting.front(), first, scores);
        waiting = waiting.subspan(1);
      }
      show_progress(share_of_estimate() + (1 - share_of_estimate()) * done_ / total_);
    }
  }

  void keep(ResultRow& line, std::size_t first, const Scores& scores) {
    const bool is_last = first + scores.size() == tokenized_.prompts();
    line.correct = (first == 0 ? 0 : line.correct) + copy_values(scores, &line.values[first]);
    line.done = line.done || is_last;
    if (record_.plan.estimates) line.confirmed_prompts = first + scores.size();
    if (is_last || (!line.done && first < kMostPromptsSummarizedEarly)) summarize(record_, line, tokenized_.groups());
    done_ += cost(line, scores.size());
  }

  std::size_t measured_prompts(const ResultRow& line) const {
    if (record_.plan.estimates) return line.confirmed_prompts;
    return std::ranges::count_if(line.values, [](float value) { return !std::isnan(value); });
  }

  /// It goes with the layers after the site.
  double cost(const ResultRow& line, std::size_t prompts) const {
    const Config& config = tokenized_.model().config();
    return 1.0 * (config.depth() - config.layer_of(line.swept().layer)) * prompts;
  }

  /// Of the whole work. The estimate takes about as long as measuring six sites.
  double share_of_estimate() const {
    return record_.plan.estimates ? 6.0 / (6 + std::min<double>(record_.plan.confirm, record_.lines.size())) : 0;
  }

  void show_progress(double share) {
    record_.progress = std::min(0.999F, static_cast<float>(share));
    report_();
  }

  const TokenizedPrompts& tokenized_;
  ExperimentResult& record_;
  const Compute& compute_;
  const std::function<void()>& report_;
  Means means_;
  double total_ = 0, done_ = 0;  // of the measuring
};

}  // namespace

void run_sweep(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
               const std::function<void()>& report) {
  const Config& config = tokenized.model().config();
  if (record.lines.empty() && record.baseline.empty()) lay_out_lines(tokenized, record);
  record.method = describe_ablation(record.plan, tokenized.mean_over());
  if (config.has_encoder() && record.plan.position != "all")
    record.method += record.plan.site == SiteKind::head ? " A decoder's head is changed at its first token."
                                                        : " What has the decoder's tokens is changed at the first.";
  if (config.heads_per_key > 1 && is_of_keys(hook_of(record.plan.site)))
    record.method += fmt::format(" {} heads share these, and so have one effect.", config.heads_per_key);
  record.method += " " + tokenized.describe_metric() + " " + tokenized.describe_conditions();

  Sweep sweep(tokenized, record, compute, report);
  if (!record.plan.estimates) return sweep.measure();
  sweep.estimate();
  sweep.confirm();
}

}  // namespace llmx::lab
