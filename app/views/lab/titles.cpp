#include "app/views/lab/titles.hpp"

#include <fmt/ranges.h>
#include "app/views/shell/panels.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/sites.hpp"

namespace llmx {
namespace {

constexpr std::size_t kMostNamed = 4;

std::string begin_title(const Words& say, const lab::ExperimentResult& result) {
  if (!result.begin_token)
    return say(result.spec.bos ? "experiments.beginning_token_on" : "experiments.beginning_token_off");
  return result.begin_token->empty()
             ? say("experiments.no_beginning_token")
             : say("experiments.beginning_token", {{"token", excerpt(*result.begin_token, 24)}});
}

std::string window_title(const Words& say, const lab::ExperimentSpec& spec) {
  const auto* sweep = spec.as<lab::Sweep>();
  return sweep == nullptr || sweep->window == 0
             ? ""
             : ", " + say("experiments.at_a_time", {{"layers", say.count(sweep->window, "layer")}});
}

std::string experiment_title(const Words& say, const lab::ExperimentResult& result) {
  const lab::ExperimentSpec& spec = result.spec;
  const std::string ablation = spec.ablation == lab::Ablation::restore && spec.takes_noise()
                                   ? say("experiments.causal_trace")
                                   : say.choice("experiments.form.how", spec.ablation, lab::kAblationNames);
  const std::vector<HeadId>& heads = spec.kind().heads;
  if (spec.as<lab::Dose>() != nullptr)
    return say("experiments.dose_of",
               {{"heads", Markup(heads.size() == 1 ? heads[0].name() : say.count(std::ssize(heads), "head"))}});
  if (const auto* pruning = spec.as<lab::Pruning>())
    return say(pruning->order == lab::PruningOrder::gradient ? "experiments.pruning_by_gradient"
                                                             : "experiments.greedy_pruning");
  if (!spec.knockout.empty()) {
    const std::string title =
        say("experiments.knockout_of", {{"from", excerpt(spec.knockout, 30)}, {"to", excerpt(spec.position, 30)}});
    return spec.as<lab::Sweep>() != nullptr || heads.empty() ? title + window_title(say, spec)
                                                             : title + ": " + sites_title(say, lab::sites_of(heads));
  }
  if (const auto* score = spec.as<lab::GroupScore>())
    return say("experiments.ablation_of",
               {{"ablation", Markup(ablation)},
                {"all_but", Markup(score->keeps_group ? say("experiments.all_but") + " " : "")},
                {"sites", Markup(sites_title(say, score->group))}});
  if (spec.as<lab::Circuit>() != nullptr)
    return say("experiments.circuit_of",
               {{"edges", say.count(std::ssize(result.own.as<lab::CircuitFindings>().edges), "edge")}});
  const auto* sweep = spec.as<lab::Sweep>();
  if (sweep == nullptr)
    return say.has("experiments.kind." + spec.name()) ? say("experiments.kind." + spec.name())
                                                      : capitalized(spec.name());

  std::string title = ablation;
  if (sweep->site != lab::SiteKind::head)
    title += ": " + utf8::to_lower(say.choice("experiments.form.what", sweep->site, lab::kSiteKindNames));
  if (spec.position != "all")
    title += spec.goes_by_position() ? say(spec.goes_by_spans() ? "experiments.by_spans" : "experiments.by_position")
                                     : " " + say("experiments.at", {{"position", excerpt(spec.position, 30)}});
  return sweep->receivers.empty()
             ? title + window_title(say, spec)
             : fmt::format("{} → {}", title, receivers_title(say, sweep->receivers, result.identity.grid));
}

}  // namespace

std::string changes_title(const Words& say, const Interventions& interventions) {
  if (!std::ranges::all_of(interventions.edits, &Edit::suits_any_text)) {
    Interventions general = interventions;
    std::vector<Edit> own = interventions.edits;
    std::erase_if(general.edits, std::not_fn(&Edit::suits_any_text));
    std::erase_if(own, std::mem_fn(&Edit::suits_any_text));
    return edits_title(say, own) + (general == Interventions() ? "" : ", " + changes_title(say, general));
  }
  const Gains& gains = interventions.gains();
  if (gains.size() <= kMostNamed) return literal(lab::describe_interventions(interventions));
  const auto muted = std::ranges::count(gains, 0.0F, &Gains::value_type::second);
  std::vector<std::string> parts;
  if (muted > 0) parts.push_back(say("experiments.muted_count", {{"count", Markup(say.count(muted, "head"))}}));
  if (muted < std::ssize(gains))
    parts.push_back(
        say("experiments.changed_count", {{"count", Markup(say.count(std::ssize(gains) - muted, "gain"))}}));
  Interventions switches = interventions;
  switches.reset_gains();
  if (switches != Interventions()) parts.push_back(changes_title(say, switches));
  return joined(parts, ", ");
}

std::string capitalized(std::string name) {
  name[0] = static_cast<char>(std::toupper(name[0]));
  return name;
}

std::string sites_title(const Words& say, std::span<const Site> sites) {
  const bool are_heads = std::ranges::all_of(sites, [](const Site& site) { return site.hook == Hook::z; });
  return sites.size() <= kMostNamed ? literal(lab::names_of(sites))
                                    : say.count(std::ssize(sites), are_heads ? "head" : "part");
}

std::string layers_title(const Words& say, std::span<const HeadId> heads) {
  std::vector<std::string> names;
  for (const HeadId& head : heads) {
    if (names.empty() || names.back() != head.layer_name()) names.push_back(head.layer_name());
  }
  if (names.size() > kMostNamed) return say.count(std::ssize(names), "layer");
  return fmt::format("{} {}", say(names.size() == 1 ? "experiments.one_layer" : "experiments.layers"),
                     fmt::join(names, " "));
}

std::string receivers_title(const Words& say, std::span<const Site> receivers, const HeadGrid& grid) {
  return receivers.size() <= kMostNamed ? literal(lab::node_names(receivers, grid))
                                        : say.count(std::ssize(receivers), "input");
}

std::string edits_title(const Words& say, std::span<const Edit> edits) {
  if (!edits.empty() && std::ranges::all_of(edits, &Edit::is_steering))
    return say("experiments.steered", {{"heads", Markup(sites_title(say, mapped(edits, &Edit::site)))},
                                       {"strength", number(edits[0].scale, 1)}});
  if (!edits.empty() && std::ranges::all_of(edits, [](const Edit& edit) { return edit.kind == EditKind::block; })) {
    std::set<Site> sites;
    for (const Edit& edit : edits)
      sites.insert(edit.site.head() ? Site::of(edit.site.layer.sibling(edit.site.unit.value_or(0)))
                                    : Site{edit.site.layer, Hook::attn_out});
    return say("experiments.links_cut", {{"sites", Markup(sites_title(say, std::vector(sites.begin(), sites.end())))}});
  }
  if (edits.size() > 3)
    return say("experiments.edited_count", {{"count", Markup(say.count(std::ssize(edits), "activation"))}});
  std::vector<std::string> parts;
  for (const Edit& edit : edits) {
    std::string how = "× " + number(edit.scale, edit.scale == 0 ? 0 : 2);
    if (edit.values) how = say(edit.scale == 0 ? "experiments.replaced" : "experiments.partly_replaced");
    if (edit.kind == EditKind::add) how = say("experiments.added_to");
    parts.push_back(fmt::format("{} {}{}", literal(edit.site.name()), how,
                                edit.count == 1 ? " " + say("experiments.at_token", {{"position", edit.first}}) : ""));
  }
  return joined(parts, ", ");
}

std::string site_title(const Words& say, const lab::ExperimentResult& result, const Site& site) {
  const auto* sweep = result.spec.as<lab::Sweep>();
  if (sweep == nullptr || (sweep->window == 0 && site.hook != Hook::scores)) return literal(site.name());
  if (const std::optional<HeadId> head = site.head()) return head->name();
  const int last = site.layer.block +
                   std::min(sweep->window, result.identity.grid.blocks_in(site.layer.stack) - site.layer.block) - 1;
  return (site.hook == Hook::scores ? say(last > site.layer.block ? "experiments.layers" : "experiments.one_layer") +
                                          " " + site.layer.layer_name()
                                    : literal(site.name())) +
         (last > site.layer.block ? fmt::format("–{}", last) : "");
}

std::string column_title(const Words& say, const lab::ExperimentResult& result, Index column) {
  const std::string name = trimmed(tokens_of(result).at(column));
  if (!result.spec.goes_by_spans()) return excerpt(name.empty() ? "␣" : name, 24);
  std::string key = "experiments.span." + name;
  std::ranges::replace(key, ' ', '.');
  return say.has(key) ? say.plain(key) : excerpt(name, 24);
}

std::string row_title(const Words& say, const lab::ExperimentResult& result, const lab::ResultRow& row) {
  std::string name = site_title(say, result, row.site());
  if (!row.position) return name;
  if (result.spec.goes_by_spans()) return name + ", " + literal(column_title(say, result, *row.position));
  return say("experiments.site_at",
             {{"name", Markup(name)},
              {"position", *row.position},
              {"token", Markup(in_quotes(excerpt(trimmed(tokens_of(result).at(*row.position)), 14)))}});
}

std::string run_conditions(const Words& say, const lab::ExperimentResult& result) {
  const lab::Join join = result.spec.prompts->join;
  std::vector<std::string> parts = {begin_title(say, result), changes_title(say, result.spec.interventions)};
  if (!result.spec.ablated.empty())
    parts.push_back(say("experiments.without_sites", {{"sites", Markup(sites_title(say, result.spec.ablated))}}));
  if (join != lab::Join::automatic)
    parts.emplace_back(say(join == lab::Join::exact ? "experiments.joined_as_written" : "experiments.joined_space"));
  std::erase(parts, "");
  return joined(parts, "  ·  ");
}

std::string metric_title(const Words& say, const lab::Setup& setup) {
  return say.choice("experiments.form.metric", setup.metric_used(), lab::kMetricNames);
}

std::string prompts_title(const Words& say, const lab::PromptSet& prompts) {
  return lab::find_shipped_set(prompts.name) != nullptr ? say("experiments.set." + prompts.name)
                                                        : literal(excerpt(prompts.name, 60));
}

std::string run_title(const Words& say, const lab::ExperimentResult& result) {
  const lab::ExperimentSpec& spec = result.spec;
  std::string model = model_name(say, result.identity.source);
  if (spec.interventions != Interventions())
    model += " " + say("experiments.with_changes", {{"changes", Markup(changes_title(say, spec.interventions))}});
  return fmt::format("{}  ·  {}  ·  {}", experiment_title(say, result), model, prompts_title(say, *spec.prompts));
}

std::string text_title(const Words& say, const std::string& name) {
  return name == lab::kSampleText ? say("experiments.sample_text") : literal(excerpt(name, 60));
}

std::string scan_title(const Words& say, const lab::Scan& scan) {
  std::string model = model_name(say, scan.identity.source);
  if (scan.settings.interventions != Interventions())
    model +=
        " " + say("experiments.with_changes", {{"changes", Markup(changes_title(say, scan.settings.interventions))}});
  return fmt::format("{}  ·  {}  ·  {}", model, text_title(say, scan.corpus.name), say.count(scan.tokens, "token"));
}

std::string measure_title(const Words& say, HeadMeasure measure) {
  return say.choice("experiments.form.show", measure, kHeadMeasureNames);
}

std::string score_text(float value, int decimals) {
  if (std::isnan(value)) return "";
  return number(value, std::abs(value) >= 100 || (value > 2 && value == std::floor(value))
                           ? 0
                           : (std::abs(value) >= 10 ? 1 : decimals));
}

std::string interval_text(const Words& say, const lab::Estimate& estimate) {
  const std::string mean = fmt::format("*{}*", number(estimate.mean, 3));
  return std::isnan(estimate.low)
             ? say("experiments.no_interval", {{"mean", Markup(mean)}})
             : say("experiments.with_interval",
                   {{"mean", Markup(mean)}, {"low", number(estimate.low)}, {"high", number(estimate.high)}});
}

}  // namespace llmx
