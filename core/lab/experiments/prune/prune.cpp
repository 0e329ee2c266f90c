#include "core/lab/experiments/prune/prune.hpp"

#include "core/base/error.hpp"
#include "core/lab/engine/workload.hpp"
#include "core/lab/prompts/prompt_check.hpp"
#include "core/lab/results/result.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab {
namespace {

constexpr int kRandomOrders = 3;

std::size_t pruning_rounds(std::size_t heads, PruningOrder order) {
  constexpr std::size_t kMostHeadsPrunedSingly = 16;
  if (heads <= kMostHeadsPrunedSingly) return heads;
  return order == PruningOrder::gradient ? 10 : 8;
}

/// The rows to choose on, and those held out. A group stays whole.
std::array<std::vector<std::size_t>, 2> split_rows(const TokenizedPrompts& tokenized) {
  const std::set<int> distinct(tokenized.groups().begin(), tokenized.groups().end());
  if (distinct.size() < 2)
    throw Error(
        "Pruning needs at least two prompts, in different groups: some to choose heads on, and some to test on.");
  const std::vector<int> order = shuffled<int>({distinct.begin(), distinct.end()}, Random(tokenized.setup().seed));
  const std::set<int> held_out(order.begin(), order.begin() + std::ssize(order) / 2);
  std::array<std::vector<std::size_t>, 2> rows;
  for (std::size_t row = 0; row < tokenized.prompts(); ++row)
    rows.at(held_out.contains(tokenized.groups()[row]) ? 1 : 0).push_back(row);
  return rows;
}

/// The mean size of the gradient at a head's gain, as a share of its layer's.
std::map<Site, float> gradient_importance(const ExperimentResult& sweep) {
  std::map<Site, float> importance;
  std::map<HeadId, float> layer_squares;
  for (const ResultRow& row : sweep.rows) {
    float& own = importance[row.site()];
    for (const float effect : sweep.effects(row)) own += std::abs(effect);
    layer_squares[row.site().layer] += own * own;
  }
  for (auto& [site, own] : importance) own /= std::max(1e-20F, std::sqrt(layer_squares[site.layer]));
  return importance;
}

std::map<Site, float> harm_of_ablating(const ExperimentResult& sweep) {
  const float sign = needs_answer(sweep.spec.metric) ? -1 : 1;
  std::map<Site, float> harm;
  for (const ResultRow& row : sweep.rows) harm[row.site()] = sign * row.effect.mean;
  return harm;
}

/// Those of the pruning's heads that are not muted yet, from the least useful on.
std::vector<HeadId> rank_by_use(const Pruning& pruning, Setup setup, const std::vector<HeadId>& muted,
                                const ExperimentRun& run) {
  std::ranges::copy(sites_of(muted), std::back_inserter(setup.ablated));
  Sweep sweep;
  sweep.heads = without_background(pruning.heads_or_all(run.result.identity.grid), setup);
  sweep.estimates = pruning.order == PruningOrder::gradient;
  if (sweep.estimates) setup.metric = needs_answer(setup.metric) ? Metric::log_prob : Metric::loss;
  ExperimentResult swept{{}, {setup, sweep}};
  sweep.run({TokenizedPrompts(run.tokenized.model(), setup), swept, run.compute, run.report});
  const std::map<Site, float> use = sweep.estimates ? gradient_importance(swept) : harm_of_ablating(swept);
  std::ranges::stable_sort(sweep.heads, {}, [&](const HeadId& head) { return use.at(Site::of(head)); });
  return sweep.heads;
}

std::string describe_round(PruningOrder order, const Setup& setup, std::size_t prompts) {
  if (order == PruningOrder::ablation)
    return fmt::format("every remaining head is muted in turn on {} prompts", prompts);
  return fmt::format(
      "the remaining heads are ranked on {} prompts by the mean size of the gradient of {} at their gain, as a share "
      "of their layer's",
      prompts, needs_answer(setup.metric) ? "log P(answer)" : "the loss");
}

}  // namespace

KindInfo Pruning::info() const {
  return {.name = "prune",
          .summary = "Mute heads greedily, and measure on held-out prompts",
          .heads_help = "Only these may go",
          .sets_gains = true,
          .has_levels = true};
}

void Pruning::run(const ExperimentRun& run) const {
  ExperimentResult& result = run.result;
  const auto [choosing_rows, test_rows] = split_rows(run.tokenized);
  Setup whole = result.spec;
  if (!whole.reference) whole.reference = whole.prompts;  // so that both halves have the same means
  const std::vector<HeadId> candidates = without_background(heads_or_all(result.identity.grid), whole);
  if (candidates.empty())
    throw Error("All of these heads are ablated throughout, so there is none to prune. Ablate fewer.");
  const TokenizedPrompts test(run.tokenized.model(), part_of(whole, test_rows));
  const Ablator ablator(test, run.compute);
  const auto measure_held_out = [&](const std::vector<HeadId>& muted) {
    ResultRow row = measure_point(ablator, muted, 0);
    const std::vector<float> held_out = std::exchange(row.values, std::vector<float>(run.tokenized.prompts(), NAN));
    for (std::size_t at = 0; at < held_out.size(); ++at) row.values[test_rows[at]] = held_out[at];
    return row;
  };
  const std::size_t rounds = pruning_rounds(candidates.size(), order);
  result.method = fmt::format(
      "In each of {} rounds, {}, and the {} least useful go. The curve is measured on the other {} prompts. The "
      "controls mute as many heads in {} random orders. {}",
      rounds, describe_round(order, whole, choosing_rows.size()), candidates.size() / rounds, test_rows.size(),
      kRandomOrders, describe_muting(run.tokenized));
  if (result.baseline.empty()) set_baseline(result, measure_held_out({}));

  // A round adds its own row and then the controls'.
  for (std::size_t round = result.rows.size() / (1 + kRandomOrders); round <= rounds; ++round) {
    const std::size_t size = candidates.size() * round / rounds;
    const auto report = [&](double share) {
      run.report(1 - std::pow(1 - std::max(0.0, round - 1.0 + share) / rounds, 2));
    };
    std::vector<HeadId> muted;
    if (round > 0) {
      muted = heads_of(result.rows[result.rows.size() - 1 - kRandomOrders].sites);
      std::ranges::copy(
          rank_by_use(*this, part_of(whole, choosing_rows), muted, {run.tokenized, result, run.compute, report}),
          std::back_inserter(muted));
    }
    std::vector<ResultRow> rows;
    for (int control = 0; control <= kRandomOrders; ++control) {
      std::vector<HeadId> chosen = control == 0 ? muted : shuffled(candidates, Random(whole.seed, control));
      chosen.resize(size);
      rows.push_back(measure_held_out(chosen));
      rows.back().control = control;
      result.summarize(rows.back(), run.tokenized.groups());
    }
    append(result.rows, rows);
    report(1);
  }
}

float Pruning::place_of(const ExperimentResult& result, const ResultRow& row) const {
  return static_cast<float>(result.identity.grid.layers * result.identity.grid.heads -
                            static_cast<int>(row.sites.size()));
}

std::vector<Setting> Pruning::settings() {
  return {choice_setting("order", "What ranks the heads; gradient is far quicker", order, kPruningOrderNames)};
}

double Pruning::seconds(const Workload& workload, int /*shards*/, const Compute& compute) const {
  // A round ranks the heads that are left on half of the prompts, and measures four rows on the other half.
  const std::size_t count = heads_or_all(workload.tokenized.model().config().grid()).size();
  const double ranking = order == PruningOrder::gradient ? 3 : static_cast<double>(count) / 4;
  return workload.seconds_for(static_cast<double>(pruning_rounds(count, order)) * (ranking + 4) * workload.pass() / 2,
                              compute);
}

void Pruning::describe_settings(OrderedJson& json) const {
  if (order != PruningOrder::ablation) json["order"] = name_of(order, kPruningOrderNames);
}

void Pruning::read_settings(const Fields& fields, const HeadGrid& /*grid*/) {
  fields.choose("order", kPruningOrderNames, order);
}

void Pruning::read_findings(const Fields& fields, ExperimentResult& result) const {
  if (result.rows.size() % (1 + kRandomOrders) != 0) fields.reject("results", "whole rounds");
}

KindColumns Pruning::columns(const ExperimentResult& result) const {
  KindColumns all = Curve::columns(result);
  all.key = {{"control", [](const ResultRow& row) { return std::to_string(row.control); }},
             {"heads_left", [&](const ResultRow& row) { return fmt::format("{}", place_of(result, row)); }},
             {"pruned", [](const ResultRow& row) { return names_of(row.sites); }, csv_text}};
  return all;
}

}  // namespace llmx::lab
