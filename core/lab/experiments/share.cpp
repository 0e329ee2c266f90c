#include "core/lab/experiments/share.hpp"

#include "core/lab/results/fields.hpp"
#include "core/lab/results/summary.hpp"

namespace llmx::lab {

bool Share::restores(const ExperimentResult& result) {
  return !result.rows.empty() && result.rows.back().control == kClean;
}

Estimate Share::of(const ExperimentResult& result) {
  return result.rows.empty() ? Estimate() : result.rows[0].own.as<Estimate>();
}

void Share::lay_out(ExperimentResult& result, std::size_t prompts, const std::vector<int>& controls, int shard,
                    int shards) {
  result.baseline.assign(prompts, NAN);
  result.correct = 0;
  result.rows.clear();
  for (std::size_t at = shard; at < controls.size(); at += shards)
    result.rows.push_back({.control = controls[at], .values = result.baseline, .correct = 0});
}

void Share::keep(ExperimentResult& result, std::size_t first_prompt, const Scores& baseline,
                 std::span<const Scores> rows) {
  result.correct += copy_values(baseline, &result.baseline[first_prompt]);
  for (std::size_t at = 0; at < rows.size(); ++at)
    result.rows[at].correct += copy_values(rows[at], &result.rows[at].values[first_prompt]);
}

void Share::finish(ExperimentResult& result) {
  const std::vector<int> groups = groups_of(result.spec.prompts->table);
  for (ResultRow& row : result.rows) {
    row.done = true;
    result.summarize(row, groups);
  }
  if (result.rows.size() != 2) return;
  // Either share is how far the value has come on the way from nothing to all.
  const std::vector<float>& nothing = restores(result) ? result.baseline : result.rows[1].values;
  std::vector<float> part = result.rows[0].values;
  std::vector<float> whole = restores(result) ? result.rows[1].values : result.baseline;
  for (std::vector<float>* values : {&part, &whole})
    std::ranges::transform(*values, nothing, values->begin(), std::minus());
  result.rows[0].own.edit<Estimate>() = bootstrap_ratio(part, whole, groups, result.spec.seed);
}

void Share::describe_findings(const ExperimentResult& result, OrderedJson& json, bool is_for_file) const {
  if (is_for_file) json["baseline_values"] = describe_values(result.baseline);
  json.update({{"baseline", number_or_null(result.mean_baseline())}, {"value", nullptr}, {"empty", nullptr}});
  json.update(describe_estimate(restores(result) ? Estimate() : of(result), "faithfulness", "faithfulness_low",
                                "faithfulness_high"));
  for (const ResultRow& row : result.rows) json[name_of_row(result, row)] = number_or_null(row.level.mean);
  if (restores(result)) json.update(describe_estimate(of(result), "recovered", "recovered_low", "recovered_high"));
}

void Share::read_findings(const Fields& fields, ExperimentResult& result) const {
  if (result.rows.size() > 2 || (result.rows.empty() && result.shard.count == 1))
    fields.reject("results", "a line, and its control");
  if (result.rows.empty()) return;
  result.rows[0].own.edit<Estimate>() =
      restores(result) ? read_estimate(fields, "recovered", "recovered_low", "recovered_high")
                       : read_estimate(fields, "faithfulness", "faithfulness_low", "faithfulness_high");
}

std::string Share::name_of_row(const ExperimentResult& /*result*/, const ResultRow& row) const {
  return row.control == 0 ? "value" : (row.control == kClean ? "clean" : "empty");
}

KindColumns Share::columns(const ExperimentResult& result) const {
  KindColumns all = ExperimentKind::columns(result);
  all.key = {
      {"control", [](const ResultRow& row) { return std::to_string(row.control); }},
      {"part", [&](const ResultRow& row) { return row.control == 0 ? part_cell(result) : name_of_row(result, row); }}};
  for (const bool is_recovered : {false, true}) {
    for (const auto& [ending, field] :
         {std::pair{"", &Estimate::mean}, {"_low", &Estimate::low}, {"_high", &Estimate::high}}) {
      const float share = is_recovered == restores(result) ? of(result).*field : NAN;
      all.last.insert(all.last.end() - (is_recovered ? 0 : 1),
                      {fmt::format("{}{}", is_recovered ? "recovered" : "faithfulness", ending),
                       [share](const ResultRow& row) { return number_cell(row.control == 0 ? share : NAN); }});
    }
  }
  return all;
}

std::string Share::summary(const ExperimentResult& result) const {
  if (result.shard.count > 1) return "This is one shard. Merge them all for the whole result.\n";
  const std::string_view metric = name_of(result.spec.metric_used(), kMetricNames);
  Summary table("", metric.size() > 8 ? "metric" : metric, 24);
  for (const ResultRow& row : result.rows) table.add(name_of_row(result, row), row.level, row);
  if (result.rows.size() < 2) return table.text;
  if (std::isnan(of(result).mean))
    return table.text + fmt::format("There is no share to give, since the baseline and {} are equal.\n",
                                    name_of_row(result, result.rows[1]));
  table.add(restores(result) ? "share recovered" : "faithfulness", of(result));
  return table.text;
}

}  // namespace llmx::lab
