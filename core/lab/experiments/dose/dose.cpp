#include "core/lab/experiments/dose/dose.hpp"

#include "core/base/error.hpp"
#include "core/lab/engine/workload.hpp"
#include "core/lab/results/result.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab {

KindInfo Dose::info() const {
  return {.name = "dose",
          .summary = "Damp a group of heads together, beside random groups",
          .heads_help = "The group, as in 9.6,9.9",
          .sets_gains = true,
          .has_levels = true};
}

void Dose::run(const ExperimentRun& run) const {
  constexpr int kControls = 5;
  constexpr int kGains = 9;
  ExperimentResult& result = run.result;
  if (heads.empty()) throw Error("A dose needs a group. Choose at least one head.");
  std::vector<HeadId> others = without_background(result.identity.grid.all(), result.spec);
  std::erase_if(others, [&](const HeadId& head) { return contains(heads, head); });
  const std::size_t size = std::min(heads.size(), others.size());
  std::vector<std::vector<HeadId>> groups = {heads};
  for (int draw = 0; size > 0 && draw < 50 && groups.size() <= kControls; ++draw) {
    std::vector<HeadId> control = shuffled(others, Random(result.spec.seed, draw));
    control.resize(size);
    std::ranges::sort(control);
    if (!contains(groups, control)) groups.push_back(std::move(control));
  }
  result.method =
      fmt::format("The group's {} heads get one gain together. The controls are {} random groups of {} other heads. {}",
                  heads.size(), groups.size() - 1, size, describe_muting(run.tokenized));

  const Ablator ablator(run.tokenized, run.compute);
  if (result.baseline.empty()) set_baseline(result, measure_point(ablator, {}, 1));
  for (std::size_t next = result.rows.size(); next < groups.size() * kGains; ++next) {
    Interventions rest = result.spec.interventions;  // the dose's gain takes the place of any that its heads had
    for (const HeadId& head : groups[next / kGains]) rest.set_gain(head, 1);
    ResultRow row = measure_point(ablator, groups[next / kGains], kMaxGain * (next % kGains) / (kGains - 1), &rest);
    row.control = static_cast<int>(next / kGains);
    result.summarize(row, run.tokenized.groups());
    result.rows.push_back(std::move(row));
    run.report((next + 0.5F) / (groups.size() * kGains));
  }
}

float Dose::place_of(const ExperimentResult& /*result*/, const ResultRow& row) const { return row.gain; }

double Dose::seconds(const Workload& workload, int /*shards*/, const Compute& compute) const {
  return workload.seconds_for(55 * workload.pass(), compute);
}

void Dose::describe_row(const ExperimentResult& /*result*/, const ResultRow& row, OrderedJson& json) const {
  json["gain"] = row.gain;
}

KindColumns Dose::columns(const ExperimentResult& result) const {
  KindColumns all = Curve::columns(result);
  all.key = {{"control", [](const ResultRow& row) { return std::to_string(row.control); }},
             {"heads", [](const ResultRow& row) { return names_of(row.sites); }, csv_text},
             {"gain", [](const ResultRow& row) { return fmt::format("{}", row.gain); }}};
  return all;
}

}  // namespace llmx::lab
