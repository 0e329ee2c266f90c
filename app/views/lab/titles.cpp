#include "app/views/lab/titles.hpp"

#include <fmt/ranges.h>
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

/// Empty if there are none. Many heads are counted, and not named.
std::string changes_title(const Interventions& interventions) {
  constexpr std::size_t kMostNamed = 4;
  const Gains& gains = interventions.gains();
  if (gains.size() <= kMostNamed) return literal(lab::describe_interventions(interventions));
  const auto muted = std::ranges::count(gains, 0.0F, &Gains::value_type::second);
  std::vector<std::string> parts;
  if (muted > 0) parts.push_back(counted(muted, "head") + " muted");
  if (muted < std::ssize(gains)) parts.push_back(counted(std::ssize(gains) - muted, "gain") + " changed");
  Interventions switches = interventions;
  switches.reset_gains();
  if (switches != Interventions()) parts.push_back(changes_title(switches));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string begin_title(const lab::ExperimentResult& record) {
  if (!record.begin_token) return record.plan.bos ? "beginning token on" : "beginning token off";
  return record.begin_token->empty() ? "no beginning token"
                                     : "beginning token " + literal(excerpt(*record.begin_token, 24));
}

}  // namespace

std::string run_conditions(const lab::ExperimentResult& record) {
  const lab::Join join = record.plan.prompts->join;
  std::vector<std::string> parts = {begin_title(record), changes_title(record.plan.interventions)};
  if (join != lab::Join::automatic)
    parts.emplace_back(join == lab::Join::exact ? "joined as written" : "joined by a space");
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "  ·  "));
}

std::string metric_title(const lab::ExperimentSpec& plan) {
  return kMetricTitles.at(static_cast<std::size_t>(lab::metric_used(plan)));
}

std::string prompts_title(const lab::PromptSet& prompts) {
  const lab::ShippedSet* shipped = lab::find_shipped_set(prompts.name);
  return shipped != nullptr ? shipped->title : literal(excerpt(prompts.name, 60));
}

std::string run_title(const lab::ExperimentResult& record) {
  const lab::ExperimentSpec& plan = record.plan;
  std::string what =
      std::array{kAblationTitles.at(static_cast<std::size_t>(plan.ablation)), "Dose", "Greedy pruning", "Heads"}.at(
          static_cast<std::size_t>(plan.kind));
  if (plan.position != "all") what += " at " + literal(excerpt(plan.position, 30));
  if (plan.kind == lab::Kind::dose)
    what += plan.heads.size() == 1 ? " of " + plan.heads[0].name() : fmt::format(" of {} heads", plan.heads.size());
  std::string model = model_name(record.subject.source);
  if (plan.interventions != Interventions()) model += " with " + changes_title(plan.interventions);
  return fmt::format("{}  ·  {}  ·  {}", what, model, prompts_title(*plan.prompts));
}

std::string interval_text(const lab::Estimate& estimate) {
  const std::string mean = fmt::format("*{}*", number(estimate.mean, 3));
  return std::isnan(estimate.low) ? mean + " so far"
                                  : fmt::format("{} ({} to {})", mean, number(estimate.low), number(estimate.high));
}

}  // namespace llmx
