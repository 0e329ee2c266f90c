#include "core/lab/experiment.hpp"

#include <fmt/ranges.h>
#include <charconv>
#include <set>
#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/families/weights_hash.hpp"
#include "core/lab/groups.hpp"
#include "core/lab/head_profiles.hpp"
#include "core/lab/prompt_check.hpp"
#include "core/lab/statistics.hpp"
#include "core/lab/sweep.hpp"

namespace llmx::lab {
namespace {

constexpr std::size_t kFewUnits = 20;

Matrix first_row(const Matrix& tensor) { return tensor.topRows(1); }
Matrix first_row(const PackedMatrix& tensor) { return tensor.read_block({0, 0, 1, tensor.cols()}); }

/// "3", "3-5" or "*", as the first and the last.
std::optional<std::pair<int, int>> parse_range(std::string_view text, int count) {
  if (text == "*") return std::pair(0, count - 1);
  std::pair<int, int> range;
  auto read = std::from_chars(text.begin(), text.end(), range.first);
  range.second = range.first;
  if (read.ec == std::errc() && read.ptr != text.end() && *read.ptr == '-')
    read = std::from_chars(read.ptr + 1, text.end(), range.second);
  if (read.ec != std::errc() || read.ptr != text.end() || range.first < 0 || range.first > range.second)
    return std::nullopt;
  return range;
}

float share_of_measured(float count, const std::vector<float>& values) {
  return count / std::ranges::count_if(values, [](float value) { return !std::isnan(value); });
}

void warn_about_intervals(const TokenizedPrompts& tokenized, ExperimentResult& record) {
  std::set<int> units;
  for (std::size_t prompt = 0; prompt < record.baseline.size(); ++prompt) {
    if (!std::isnan(record.baseline[prompt])) units.insert(tokenized.groups()[prompt]);
  }
  if (units.size() >= kFewUnits) return;
  record.warnings.push_back(fmt::format("The intervals rest on only {} {}, and are likely too narrow. Use at least {}.",
                                        units.size(), record.plan.prompts->table.has("group") ? "groups" : "prompts",
                                        kFewUnits));
}

}  // namespace

Metric usual_metric(const PromptSet& set) {
  const ShippedSet* shipped = set.file ? nullptr : find_shipped_set(set.name);
  return shipped == nullptr ? Metric::logit_diff : named<Metric>(shipped->metric, kMetricNames);
}

Metric metric_used(const ExperimentSpec& plan) {
  const bool is_difference = plan.metric == Metric::logit_diff || plan.metric == Metric::prob_diff;
  if (!is_difference || !plan.prompts || plan.prompts->has_wrong_answers()) return plan.metric;
  return plan.metric == Metric::logit_diff ? Metric::log_prob : Metric::prob;
}

std::string describe_interventions(const Interventions& interventions) {
  std::map<float, std::vector<std::string>> heads_by_gain;
  for (const auto& [head, gain] : interventions.gains()) heads_by_gain[gain].push_back(head.name());
  std::vector<std::string> parts;
  parts.reserve(heads_by_gain.size());
  for (const auto& [gain, heads] : heads_by_gain)
    parts.push_back(fmt::format("{} {}", fmt::join(heads, " "), gain == 0 ? "muted" : fmt::format("at gain {}", gain)));
  for (const SwitchInfo& info : kSwitches) {
    if (!(interventions.switches.*info.field)) parts.push_back(fmt::format("no-{}", info.name));
  }
  if (const auto activation = interventions.switches.activation)
    parts.emplace_back(name_of(*activation, kActivationNames));
  return fmt::format("{}", fmt::join(parts, ", "));
}

ModelIdentity ModelIdentity::of(const Model& model) {
  ThreadPool pool(1);
  return of(model, {pool});
}

ModelIdentity ModelIdentity::of(const Model& model, const Compute& compute) {
  // A row of every tensor, and of every head's band.
  std::string sample;
  const auto add = [&](const Matrix& row) {
    sample.append(reinterpret_cast<const char*>(row.data()), sizeof(float) * row.size());
  };
  const auto& [config, weights] = *model.transformer;
  for_each_tensor(config, [&](const TensorSpec&, const auto& tensor) { add(first_row(tensor)); }, weights);
  for (const HeadId& head : config.output_projection ? config.grid().all() : std::vector<HeadId>()) {
    add(weights.blocks[config.layer_of(head)].attention.output.weight.read_block(
        {config.head_offset(head.index), 0, 1, config.d_model}));
  }
  return {model.name,
          model.revision,
          model.sandbox ? std::optional(model.sandbox->recipe) : std::nullopt,
          sha256(sample).substr(0, 16),
          config.grid(),
          llmx::weights_hash(*model.transformer, compute)};
}

bool ModelIdentity::has_weights_of(const ModelIdentity& other) const {
  return fingerprint == other.fingerprint &&
         (weights_hash.empty() || other.weights_hash.empty() || weights_hash == other.weights_hash);
}

float ResultRow::accuracy() const { return share_of_measured(correct, values); }

float ExperimentResult::mean_baseline() const { return mean_of(baseline); }

float ExperimentResult::baseline_accuracy() const { return share_of_measured(correct, baseline); }

void run_experiment(const Model& model, ExperimentResult& record, const Compute& compute,
                    const ResultListener& on_progress) {
  run_experiment(model, ModelIdentity::of(model, compute), record, compute, {on_progress});
}

void run_experiment(const Model& model, const ModelIdentity& subject, ExperimentResult& record, const Compute& compute,
                    const Listeners& listeners) {
  if (!record.subject.fingerprint.empty() && !record.subject.has_weights_of(subject)) {
    throw Error(
        "This run was made on other weights than those that {} has now. Open its own model, {}, or start a new run.",
        model.name, record.subject.source);
  }
  Interventions named = record.plan.interventions;
  for (const HeadId& head : record.plan.heads) named.set_gain(head, 0);
  named.check(model.config());

  const TokenizedPrompts tokenized(model, record.plan);
  const std::string tokens_hash = tokenized.tokens_hash();
  // With another tokenizer, what was measured so far is about other tokens.
  if (!record.tokens_hash.empty() && record.tokens_hash != tokens_hash) record = {subject, record.plan, record.shard};
  record.tokens_hash = tokens_hash;
  record.subject = subject;
  record.version = app_version();
  record.begin_token = begin_token_of(model.vocabulary, record.plan.bos);
  record.warnings = warnings_for(tokenized, compute);
  if (listeners.on_warnings) listeners.on_warnings(record);

  const auto report = [&] {
    if (listeners.on_progress) listeners.on_progress(record);
  };
  switch (record.plan.kind) {
    case Kind::sweep: run_sweep(tokenized, record, compute, report); break;
    case Kind::dose: run_dose(tokenized, record, compute, report); break;
    case Kind::prune: run_pruning(tokenized, record, compute, report); break;
    case Kind::heads: run_profiles(tokenized, record, compute, report); break;
  }
  record.progress = 1;
  warn_about_intervals(tokenized, record);
}

std::vector<HeadId> parse_heads(std::string_view list, const Config& config) {
  std::set<HeadId> heads;
  for (std::size_t start = 0; (start = list.find_first_not_of(", ", start)) != std::string_view::npos;) {
    const std::string_view item = list.substr(start, list.find_first_of(", ", start) - start);
    start += item.size();
    std::string_view numbers = item;
    const Stack stack = take_stack(numbers);
    const std::size_t dot = std::min(numbers.size(), numbers.find('.'));
    const auto layers = parse_range(numbers.substr(0, dot), std::max(1, config.grid().blocks_in(stack)));
    const auto indices = parse_range(numbers.substr(std::min(numbers.size(), dot + 1)), config.heads);
    if (!layers || !indices)
      throw Error("\"{:.40}\" does not name heads. Write LAYER.HEAD, as in 9.6,9.9 or 9.* or 7-9.0-3.", item);
    config.grid().require({layers->second, indices->second, stack});
    for (int block = layers->first; block <= layers->second; ++block) {
      for (int index = indices->first; index <= indices->second; ++index) heads.insert({block, index, stack});
    }
  }
  return {heads.begin(), heads.end()};
}

}  // namespace llmx::lab
