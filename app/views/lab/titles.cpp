#include "app/views/lab/titles.hpp"

#include <fmt/ranges.h>
#include "app/views/shell/panels.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/sites.hpp"

namespace llmx {
namespace {

constexpr std::size_t kMostNamed = 4;

/// Empty if there are none. Many heads are counted, and not named.
std::string changes_title(const Interventions& interventions) {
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

std::string begin_title(const lab::ExperimentResult& result) {
  if (!result.begin_token) return result.spec.bos ? "beginning token on" : "beginning token off";
  return result.begin_token->empty() ? "no beginning token"
                                     : "beginning token " + literal(excerpt(*result.begin_token, 24));
}

std::string experiment_title(const lab::ExperimentResult& result) {
  const lab::ExperimentSpec& spec = result.spec;
  const std::string ablation = kAblationTitles.at(static_cast<std::size_t>(spec.ablation));
  const std::vector<HeadId>& heads = spec.kind().heads;
  if (spec.as<lab::Dose>() != nullptr)
    return "Dose of " + (heads.size() == 1 ? heads[0].name() : counted(std::ssize(heads), "head"));
  if (const auto* pruning = spec.as<lab::Pruning>())
    return pruning->order == lab::PruningOrder::gradient ? "Pruning by gradient" : "Greedy pruning";
  if (const auto* score = spec.as<lab::GroupScore>())
    return fmt::format("{} of {}{}", ablation, score->keeps_group ? "all but " : "", sites_title(score->group));
  if (spec.as<lab::Circuit>() != nullptr)
    return "Circuit of " + counted(std::ssize(result.own.as<lab::CircuitFindings>().edges), "edge");
  const auto* sweep = spec.as<lab::Sweep>();
  if (sweep == nullptr) return capitalized(spec.name());

  std::string title = ablation;
  if (sweep->site != lab::SiteKind::head)
    title += ": " + utf8::to_lower(kSiteTitles.at(static_cast<std::size_t>(sweep->site)));
  if (spec.position != "all")
    title += spec.goes_by_position() ? ", by position" : " at " + literal(excerpt(spec.position, 30));
  return sweep->receivers.empty()
             ? title
             : fmt::format("{} → {}", title, receivers_title(sweep->receivers, result.identity.grid));
}

}  // namespace

std::string capitalized(std::string name) {
  name[0] = static_cast<char>(std::toupper(name[0]));
  return name;
}

std::string sites_title(std::span<const Site> sites) {
  const bool are_heads = std::ranges::all_of(sites, [](const Site& site) { return site.hook == Hook::z; });
  return sites.size() <= kMostNamed ? literal(lab::names_of(sites))
                                    : counted(std::ssize(sites), are_heads ? "head" : "part");
}

std::string layers_title(std::span<const HeadId> heads) {
  std::vector<std::string> names;
  for (const HeadId& head : heads) {
    if (names.empty() || names.back() != head.layer_name()) names.push_back(head.layer_name());
  }
  if (names.size() > kMostNamed) return counted(std::ssize(names), "layer");
  return fmt::format("{} {}", names.size() == 1 ? "Layer" : "Layers", fmt::join(names, " "));
}

std::string receivers_title(std::span<const Site> receivers, const HeadGrid& grid) {
  return receivers.size() <= kMostNamed ? literal(lab::node_names(receivers, grid))
                                        : counted(std::ssize(receivers), "input");
}

std::string edits_title(std::span<const Edit> edits) {
  if (edits.size() > 3) return counted(std::ssize(edits), "activation") + " edited";
  std::vector<std::string> parts;
  for (const Edit& edit : edits) {
    const std::string how = edit.values ? (edit.scale == 0 ? "replaced" : "partly replaced")
                                        : "× " + number(edit.scale, edit.scale == 0 ? 0 : 2);
    parts.push_back(fmt::format("{} {}{}", literal(edit.site.name()), how,
                                edit.count == 1 ? fmt::format(" at token {}", edit.first) : ""));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string row_title(const lab::ExperimentResult& result, const lab::ResultRow& row) {
  std::string name = literal(row.site().name());
  if (!row.position) return name;
  return fmt::format("{} at {} {}", name, *row.position,
                     in_quotes(excerpt(trimmed(tokens_of(result).at(*row.position)), 14)));
}

std::string run_conditions(const lab::ExperimentResult& result) {
  const lab::Join join = result.spec.prompts->join;
  std::vector<std::string> parts = {begin_title(result), changes_title(result.spec.interventions)};
  if (!result.spec.ablated.empty()) parts.push_back("without " + sites_title(result.spec.ablated));
  if (join != lab::Join::automatic)
    parts.emplace_back(join == lab::Join::exact ? "joined as written" : "joined by a space");
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "  ·  "));
}

std::string metric_title(const lab::Setup& setup) {
  return kMetricTitles.at(static_cast<std::size_t>(setup.metric_used()));
}

std::string prompts_title(const lab::PromptSet& prompts) {
  const lab::ShippedSet* shipped = lab::find_shipped_set(prompts.name);
  return shipped != nullptr ? shipped->title : literal(excerpt(prompts.name, 60));
}

std::string run_title(const lab::ExperimentResult& result) {
  const lab::ExperimentSpec& spec = result.spec;
  std::string model = model_name(result.identity.source);
  if (spec.interventions != Interventions()) model += " with " + changes_title(spec.interventions);
  return fmt::format("{}  ·  {}  ·  {}", experiment_title(result), model, prompts_title(*spec.prompts));
}

std::string interval_text(const lab::Estimate& estimate) {
  const std::string mean = fmt::format("*{}*", number(estimate.mean, 3));
  return std::isnan(estimate.low) ? mean + " (no interval)"
                                  : fmt::format("{} ({} to {})", mean, number(estimate.low), number(estimate.high));
}

}  // namespace llmx
