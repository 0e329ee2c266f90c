#include "core/lab/groups.hpp"

#include <fmt/format.h>
#include <set>
#include "core/base/error.hpp"
#include "core/lab/prompt_check.hpp"
#include "core/lab/statistics.hpp"
#include "core/lab/sweep.hpp"
#include "core/math/random.hpp"

namespace llmx::lab {
namespace {

constexpr int kDoseControls = 5;
constexpr int kPruningControls = 3;
constexpr std::size_t kMostHeadsPrunedSingly = 16;
constexpr std::size_t kRounds = 8;

template <class Item>
std::vector<Item> shuffled(std::vector<Item> items, Random random) {
  for (int left = static_cast<int>(items.size()); left > 1; --left)
    std::swap(items[left - 1], items[random.below(left)]);
  return items;
}

/// Every prompt's metric and the number that are correct, with the heads at that gain.
ResultRow measure(const TokenizedPrompts& tokenized, std::vector<HeadId> heads, float gain, const Compute& compute) {
  Interventions changed = tokenized.plan().interventions;
  for (const HeadId& head : heads) changed.set_gain(head, gain);
  ResultRow line{.heads = std::move(heads),
                 .gain = gain,
                 .values = std::vector<float>(tokenized.prompts()),
                 .done = true,
                 .correct = 0};
  for (const TokenizedPrompts::Chunk& chunk : tokenized.chunks())
    line.correct += copy_values(tokenized.run(chunk, changed, compute), &line.values[chunk.first_prompt()]);
  return line;
}

void set_baseline(ExperimentResult& record, ResultRow unchanged) {
  record.baseline = std::move(unchanged.values);
  record.correct = unchanged.correct;
}

/// The rows to choose on, and those held out. A group stays whole.
std::array<std::vector<std::size_t>, 2> split_rows(const TokenizedPrompts& tokenized) {
  const std::set<int> distinct(tokenized.groups().begin(), tokenized.groups().end());
  if (distinct.size() < 2)
    throw Error(
        "Pruning needs at least two prompts, in different groups: some to choose heads on, and some to test on.");
  const std::vector<int> order = shuffled<int>({distinct.begin(), distinct.end()}, Random(tokenized.plan().seed));
  const std::set<int> held_out(order.begin(), order.begin() + std::ssize(order) / 2);
  std::array<std::vector<std::size_t>, 2> rows;
  for (std::size_t row = 0; row < tokenized.prompts(); ++row)
    rows.at(held_out.contains(tokenized.groups()[row]) ? 1 : 0).push_back(row);
  return rows;
}

/// The candidates that are not muted yet, from the least useful on.
std::vector<HeadId> rank_by_harm(const Model& model, ExperimentSpec plan, const std::vector<HeadId>& muted,
                                 const Compute& compute, const std::function<void(float)>& on_progress) {
  plan.kind = Kind::sweep;
  plan.ablation = Ablation::zero;
  plan.position = "all";
  for (const HeadId& head : muted) {
    plan.interventions.set_gain(head, 0);
    std::erase(plan.heads, head);
  }
  ExperimentResult sweep{{}, plan};
  run_sweep(TokenizedPrompts(model, plan), sweep, compute, [&] { on_progress(sweep.progress); });
  const float sign = plan.metric == Metric::loss || plan.metric == Metric::kl ? 1 : -1;
  std::ranges::stable_sort(sweep.lines, {}, [&](const ResultRow& line) { return sign * line.effect.mean; });
  std::vector<HeadId> ranked;
  std::ranges::transform(sweep.lines, std::back_inserter(ranked), [](const ResultRow& line) { return line.heads[0]; });
  return ranked;
}

}  // namespace

void run_dose(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
              const std::function<void()>& report) {
  constexpr int kGains = 9;
  const std::vector<HeadId>& group = record.plan.heads;
  if (group.empty()) throw Error("A dose needs a group. Choose at least one head.");
  std::vector<HeadId> others = record.subject.grid.all();
  std::erase_if(others, [&](const HeadId& head) { return std::ranges::count(group, head) > 0; });
  const std::size_t size = std::min(group.size(), others.size());
  std::vector<std::vector<HeadId>> groups = {group};
  if (size > 0) {
    for (int draw = 0; draw < 50 && groups.size() <= kDoseControls; ++draw) {
      std::vector<HeadId> control = shuffled(others, Random(record.plan.seed, draw));
      control.resize(size);
      std::ranges::sort(control);
      if (std::ranges::count(groups, control) == 0) groups.push_back(std::move(control));
    }
  }
  record.method = fmt::format(
      "The group's {} heads get one gain together. The controls are {} random groups of {} other heads. {} {}",
      group.size(), groups.size() - 1, size, tokenized.describe_metric(), tokenized.describe_conditions());
  if (record.baseline.empty()) set_baseline(record, measure(tokenized, {}, 1, compute));

  for (std::size_t next = record.lines.size(); next < groups.size() * kGains; ++next) {
    ResultRow line = measure(tokenized, groups[next / kGains], kMaxGain * (next % kGains) / (kGains - 1), compute);
    line.control = static_cast<int>(next / kGains);
    summarize(record, line, tokenized.groups());
    record.lines.push_back(std::move(line));
    record.progress = (next + 0.5F) / (groups.size() * kGains);
    report();
  }
}

void run_pruning(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
                 const std::function<void()>& report) {
  const auto [choosing_rows, test_rows] = split_rows(tokenized);
  ExperimentSpec choosing = part_of(record.plan, choosing_rows);
  if (choosing.heads.empty()) choosing.heads = record.subject.grid.all();
  const TokenizedPrompts test(tokenized.model(), part_of(record.plan, test_rows));
  const auto measure_held_out = [&](const std::vector<HeadId>& muted) {
    ResultRow line = measure(test, muted, 0, compute);
    const std::vector<float> held_out = std::exchange(line.values, std::vector<float>(tokenized.prompts(), NAN));
    for (std::size_t at = 0; at < held_out.size(); ++at) line.values[test_rows[at]] = held_out[at];
    return line;
  };
  const std::size_t count = choosing.heads.size();
  const std::size_t rounds = count <= kMostHeadsPrunedSingly ? count : kRounds;
  record.method = fmt::format(
      "In each of {} rounds, every remaining head is muted in turn on {} prompts, and the {} least useful go. The "
      "curve is measured on the other {} prompts. The controls mute as many heads in {} random orders. {} {}",
      rounds, choosing_rows.size(), count / rounds, test_rows.size(), kPruningControls, tokenized.describe_metric(),
      tokenized.describe_conditions());
  if (record.baseline.empty()) set_baseline(record, measure_held_out({}));

  // A round adds its own line and then the controls'.
  for (std::size_t round = record.lines.size() / (1 + kPruningControls); round <= rounds; ++round) {
    const std::size_t size = count * round / rounds;
    std::vector<HeadId> muted =
        round == 0 ? std::vector<HeadId>() : record.lines[record.lines.size() - 1 - kPruningControls].heads;
    const auto on_progress = [&](float share) {
      record.progress = std::min(0.999F, 1 - std::pow(1 - (round - 1.0F + share) / rounds, 2.0F));
      report();
    };
    if (round > 0)
      std::ranges::copy_n(rank_by_harm(tokenized.model(), choosing, muted, compute, on_progress).begin(),
                          static_cast<Index>(size - muted.size()), std::back_inserter(muted));
    std::vector<ResultRow> lines;
    for (int control = 0; control <= kPruningControls; ++control) {
      std::vector<HeadId> heads = control == 0 ? muted : shuffled(choosing.heads, Random(record.plan.seed, control));
      heads.resize(size);
      ResultRow line = measure_held_out(heads);
      line.control = control;
      summarize(record, line, tokenized.groups());
      lines.push_back(std::move(line));
    }
    record.lines.insert(record.lines.end(), lines.begin(), lines.end());
    report();
  }
}

}  // namespace llmx::lab
