#include "app/cli/plan_options.hpp"

#include "core/text/utf8.hpp"

namespace llmx::cli {
namespace {

/// It needs only prompts, and may name them as the main set does.
lab::PromptsPtr read_reference(const std::string& source, lab::PromptOptions how) {
  if (source.empty()) return nullptr;
  const auto mapped = std::exchange(how.columns, {});
  if (mapped.empty() || !is_file(source)) return lab::read_prompts(source, how);
  const Table found = lab::read_prompt_file(source, how)->table;
  std::ranges::copy_if(mapped, std::inserter(how.columns, how.columns.end()),
                       [&](const auto& names) { return found.has(names.second); });
  return lab::read_prompts(source, how);
}

}  // namespace

lab::Plan plan_from_options(const Invocation& invocation, lab::Kind kind) {
  const Options& options = invocation.options;
  lab::PromptOptions how{lab::parse_column_map(options.columns), options.encoding};
  if (!options.join.empty()) how.join = lab::named<lab::Join>(options.join, lab::kJoinNames);
  lab::Plan plan{.kind = kind,
                 .prompts = lab::read_prompts(options.prompts, how),
                 .reference = read_reference(options.reference, how),
                 .bos = options.bos,
                 .interventions = invocation.interventions(),
                 .ablation = lab::named<lab::Ablation>(options.ablation, lab::kAblationNames),
                 .position = utf8::to_lower(options.position),
                 .seed = options.lab_seed,
                 .mean = lab::named<lab::Mean>(options.mean, lab::kMeanNames)};
  if (kind != lab::Kind::heads) plan.metric = lab::usual_metric(*plan.prompts);
  if (!options.metric.empty()) plan.metric = lab::named<lab::Metric>(options.metric, lab::kMetricNames);
  return plan;
}

}  // namespace llmx::cli
