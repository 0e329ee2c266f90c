#include "core/lab/plan_check.hpp"

#include <chrono>
#include "core/base/error.hpp"
#include "core/lab/circuit.hpp"
#include "core/lab/continuation.hpp"
#include "core/lab/groups.hpp"
#include "core/lab/sites.hpp"
#include "core/lab/sweep_targets.hpp"
#include "core/model/forward.hpp"

namespace llmx::lab {
namespace {

/// For one token.
double multiply_adds_in_layer(const Config& config) {
  return config.d_model *
         (2.0 * config.concat_width() + 2.0 * config.key_width() + (config.layers[0].gated ? 3.0 : 2.0) * config.d_ff);
}

/// Work is counted in tokens that go through one layer.
class Workload {
 public:
  explicit Workload(const TokenizedPrompts& tokenized)
      : tokenized_(tokenized), plan_(tokenized.plan()), config_(tokenized.model().config()) {
    for (const TokenizedPrompts::Sequence& sequence : tokenized.sequences()) {
      tokens_ += static_cast<double>(sequence.tokens.ids.size() + sequence.tokens.source.size());
      rows_read_ += static_cast<double>(std::ssize(sequence.tokens.ids) - sequence.first_read());
    }
    const bool compares_logits = plan_.metric == Metric::logit_diff && plan_.prompts->has_wrong_answers();
    logits_ = compares_logits ? 0 : rows_read_ * config_.d_model * config_.logits() / multiply_adds_in_layer(config_);
  }

  double total(int shards) const {
    switch (plan_.kind) {
      case Kind::sweep: return 3 * pass() + measuring() / shards;
      case Kind::dose: return 55 * pass();
      case Kind::prune: return pruning();
      case Kind::circuit: return 15 * pass() / shards;
      default: return 4 * pass();
    }
  }

 private:
  double pass() const { return tokens_ * config_.depth() + logits_; }

  double changed_tokens(std::optional<Index> position) const {
    double count = tokens_;
    for (const TokenizedPrompts::Sequence& sequence : tokenized_.sequences())
      count -= static_cast<double>(unchanged_tokens(tokenized_, sequence, position ? position : sequence.position));
    return count;
  }

  double measuring() const {
    const std::vector<Target> targets = sweep_targets(tokenized_);
    const bool leads_to_logits = std::ranges::count(plan_.receivers, logits_receiver(config_.grid())) > 0;
    std::map<std::optional<Index>, double> tokens_by_position;
    double work = 0;
    for (const Target& target : targets) {
      if (!plan_.receivers.empty() && plan_.receivers.back() < target.site) continue;
      if (!tokens_by_position.contains(target.position))
        tokens_by_position[target.position] = changed_tokens(target.position);
      const double tokens = leads_to_logits && config_.is_causal(0) ? rows_read_ : tokens_by_position[target.position];
      work += tokens * (config_.depth() - config_.layer_of(target.site.layer)) + logits_;
    }
    return plan_.estimates ? work * std::min(1.0, 1.0 * plan_.confirm / static_cast<double>(targets.size())) : work;
  }

  /// A round ranks the heads that are left on half of the prompts, and measures four lines on the other half.
  double pruning() const {
    const std::size_t heads = plan_.heads.empty() ? config_.grid().all().size() : plan_.heads.size();
    const double ranking = plan_.order == PruningOrder::gradient ? 3 : static_cast<double>(heads) / 4;
    return static_cast<double>(pruning_rounds(heads, plan_.order)) * (ranking + 4) * pass() / 2;
  }

  const TokenizedPrompts& tokenized_;
  const ExperimentSpec& plan_;
  const Config& config_;
  double tokens_ = 0, rows_read_ = 0, logits_ = 0;
};

double seconds_per_token_and_layer(const TokenizedPrompts& tokenized, const Compute& compute) {
  constexpr Index kTokens = 192;
  const Transformer& model = *tokenized.model().transformer;
  Batch batch;
  while (batch.rows(model.config.in_encoder(0)).size() < kTokens) batch.add(tokenized.sequences().front().tokens);
  Observer keep_nothing;
  const Interventions none;
  const Pass pass{model, batch, none, keep_nothing, compute};
  const Matrix stream = embed(pass);
  double seconds = INFINITY;
  for (int trial = 0; trial < 2; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    run_block(pass, 0, stream);
    seconds = std::min(seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return seconds / static_cast<double>(stream.rows());
}

}  // namespace

std::optional<std::size_t> row_without_rival(const ExperimentSpec& plan) {
  const Metric metric = metric_used(plan);
  if (!plan.prompts || (metric != Metric::logit_diff && metric != Metric::prob_diff)) return std::nullopt;
  for (std::size_t row = 0; row < plan.prompts->table.rows.size(); ++row) {
    if (plan.prompts->wrong_column(row).empty()) return row;
  }
  return std::nullopt;
}

void check_plan(const ExperimentSpec& plan, const Config& config) {
  plan.interventions.check(config);
  for (const HeadId& head : plan.heads) config.grid().require(head);
  for (const auto* sites : {&plan.ablated, &plan.group, &plan.receivers}) {
    for (const Site& site : *sites) site.require(config);
  }
  for (const int neuron : plan.neurons)
    Site{config.head(config.depth() - 1, 0), Hook::mlp_post, neuron}.require(config);
  for (const Edit& edit : plan.interventions.edits) {
    if (!edit.is_gain() || edit.site.hook == Hook::z || edit.site.hook == Hook::resid_pre)
      throw Error("An experiment cannot run under the edit of {}. Take it out.", edit.site.name());
  }
  if (!plan.receivers.empty() && plan.site >= SiteKind::q && plan.site <= SiteKind::v)
    throw Error(
        "A path starts at what a part writes, and queries, keys and values are what a head reads. Sweep heads, layers "
        "or neurons.");
  if ((plan.estimates || plan.kind == Kind::circuit) && !has_gradient(plan.metric)) {
    throw Error(
        "{} goes by the metric's gradient, and {} has no useful one. Choose another metric, such as logit-diff or "
        "log-prob.",
        plan.estimates ? "An estimate" : "A circuit", name_of(plan.metric, kMetricNames));
  }
  if (const std::optional<std::size_t> row = row_without_rival(plan)) {
    throw Error(
        "{}, {}: it has no wrong answer and other rows have one, so the mean would mix differences with plain "
        "log-probabilities. Give every row one, or none: --columns wrong= leaves them all out.",
        plan.prompts->name, plan.prompts->table.place_of(*row));
  }
  if (plan.kind == Kind::score && plan.goes_by_position())
    throw Error("Only a sweep goes through each position. Name one, or all.");
  if (plan.kind != Kind::circuit) return;
  if (const std::string reason = why_no_circuit(config, plan.interventions); !reason.empty()) throw Error("{}", reason);
  if (plan.ablation != Ablation::patch)
    throw Error("A circuit is found by patching in the corrupted prompt. Choose that ablation.");
  for (const Site& site : plan.ablated) {
    if (site.hook != Hook::z && site.hook != Hook::mlp_out)
      throw Error("{} is no node of a circuit. Name heads or feed-forward layers.", site.name());
  }
}

double expected_seconds(const TokenizedPrompts& tokenized, int shards, const Compute& compute) {
  constexpr double kQuickMultiplyAdds = 3e11;
  constexpr double kDay = 24 * 3600;
  const ExperimentSpec& plan = tokenized.plan();
  const double work = Workload(tokenized).total(shards);
  if (work * multiply_adds_in_layer(tokenized.model().config()) < kQuickMultiplyAdds) return 0;
  const double seconds = work * seconds_per_token_and_layer(tokenized, compute);
  // Scripts that sweep heads may rightly run for longer, and are only told.
  if (seconds > kDay && plan.kind == Kind::sweep && (plan.site != SiteKind::head || plan.goes_by_position())) {
    throw Error(
        "This would take about {:.0f} hours here, and the limit is a day. Estimate it by gradient, sweep fewer layers "
        "or prompts, or split it into shards.",
        seconds / 3600);
  }
  return seconds;
}

}  // namespace llmx::lab
