#include "core/lab/sweep_targets.hpp"

#include "core/base/error.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab {

std::vector<Target> sweep_targets(const TokenizedPrompts& tokenized) {
  constexpr std::size_t kMostValues = 8'000'000;
  constexpr std::size_t kMostLines = 250'000;
  const ExperimentSpec& plan = tokenized.plan();
  const Config& config = tokenized.model().config();
  std::vector<Site> sites = swept_sites(plan, config);
  if (plan.estimates) std::ranges::sort(sites);
  const Index positions = plan.goes_by_position() ? tokenized.sequences().front().prompt_length : 1;
  const std::size_t lines = sites.size() * positions;
  const std::string what = fmt::format("{} {}{}", sites.size(), plan.site == SiteKind::head ? "heads" : "sites",
                                       positions > 1 ? fmt::format(" at {} positions", positions) : "");
  if (lines * tokenized.prompts() > kMostValues) {
    throw Error(
        "{} on {} prompts make more than the limit of {} results. Sweep fewer heads, neurons or prompts at a time.",
        what, tokenized.prompts(), kMostValues);
  }
  if (lines > kMostLines && (plan.site != SiteKind::head || positions > 1))
    throw Error("{} make more than the limit of {} effects. Sweep fewer layers or neurons at a time.", what,
                kMostLines);

  std::vector<Target> targets;
  for (const Site& site : sites) {
    if (!plan.goes_by_position()) {
      targets.push_back({site});
      continue;
    }
    for (Index position = 0; position < (has_tokens_of_text(config, site) ? positions : 1); ++position)
      targets.push_back({site, position});
  }
  return targets;
}

}  // namespace llmx::lab
