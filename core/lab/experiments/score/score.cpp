#include "core/lab/experiments/score/score.hpp"

#include "core/base/error.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/results/fields.hpp"
#include "core/lab/results/result.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab {
namespace {

/// For control 0 the group, or every head but the group; for the empty one, every head.
std::vector<Site> ablated_in(const GroupScore& score, const HeadGrid& grid, int control) {
  if (control == 0 && !score.keeps_group) return score.group;
  std::vector<Site> sites = sites_of(grid.all());
  if (control == 0) std::erase_if(sites, [&](const Site& site) { return contains(score.group, site); });
  return sites;
}

std::set<Hook> hooks_of(const GroupScore& score) {
  std::set hooks = {Hook::z};
  for (const Site& site : score.group) hooks.insert(site.hook);
  return hooks;
}

/// With the scores of the heads that a knockout is in.
std::vector<Site> changed_in(const GroupScore& score, const ExperimentResult& result, int control) {
  std::vector<Site> sites = ablated_in(score, result.identity.grid, control);
  if (result.spec.knockout.empty()) return sites;
  for (const HeadId& head : score.heads_to_block(result.identity.grid)) sites.push_back(Site::of(head, Hook::scores));
  return sites;
}

std::vector<Edit> edits_for_control(const GroupScore& score, const ExperimentResult& result, int control,
                                    const Replacements& chunk) {
  std::vector<Edit> edits = chunk.with_background(changed_in(score, result, control));
  if (score.group.empty() && result.spec.ablation == Ablation::noise) append(edits, chunk.noise());
  return edits;
}

std::string describe_change(const GroupScore& score, const TokenizedPrompts& tokenized) {
  const Setup& setup = tokenized.setup();
  if (!setup.knockout.empty())
    return describe_knockout(setup, score.heads.empty() ? "every head" : names_of(sites_of(score.heads)));
  const std::string replacement = describe_replacement(setup, tokenized.mean_over());
  if (score.group.empty()) return fmt::format("The first layer's input is replaced with {}.", replacement);
  return fmt::format(
      "{}{} is replaced {} with {}, all together. The group is {}.", describe_what_runs(setup),
      score.keeps_group ? "The output of every head outside the group" : "The output of each of the group",
      describe_position(setup), replacement, names_of(score.group));
}

}  // namespace

KindInfo GroupScore::info() const {
  return {.name = "score",
          .summary = "Ablate a group together, or keep it alone, and measure its faithfulness",
          .takes_position = true,
          .takes_background = false,
          .has_levels = true,
          .shards = KindInfo::Shards::as_json};
}

void GroupScore::run(const ExperimentRun& run) const {
  const auto& [tokenized, result, compute, report] = run;
  if (group.empty() && result.spec.knockout.empty() && result.spec.ablation != Ablation::noise)
    throw Error("A score needs a group. Choose at least one head.");
  const bool runs_corrupted = result.spec.ablation == Ablation::restore;
  std::vector<int> controls = {0};
  const char* share = "";
  if (runs_corrupted) {
    if (const std::optional<std::size_t> row = tokenized.row_with_mask_elsewhere())
      throw Error("{}, {}: The corrupted prompt has its mask elsewhere. Put both masks in one place.",
                  result.spec.prompts->name, result.spec.prompts->table.place_of(*row));
    controls.push_back(kClean);
    share = " The share recovered is (value − baseline) / (clean − baseline), where clean is the prompt itself.";
  } else if (!group.empty() &&
             hooks_of(*this).size() == 1) {  // ablating every head says nothing about a group of other parts
    controls.push_back(kEmpty);
    share = " Faithfulness is (value − empty) / (baseline − empty), where empty has every head replaced.";
  }
  result.method = fmt::format("{}{} {} {}", describe_change(*this, tokenized), share, tokenized.describe_metric(),
                              tokenized.describe_conditions());
  if (result.baseline.empty()) lay_out(result, tokenized.prompts(), controls, result.shard.index, result.shard.count);

  const Ablator ablator(tokenized, compute, hooks_of(*this));
  for (const TokenizedPrompts::Chunk& chunk : tokenized.chunks()) {
    if (!std::isnan(result.baseline[chunk.first_prompt()])) continue;
    const Replacements replaced(ablator, chunk);
    const std::vector<Scores> scores = mapped(result.rows, [&](const ResultRow& row) {
      if (row.control == kClean) return replaced.score_clean();
      return replaced.score(replaced.whole, edits_for_control(*this, result, row.control, replaced));
    });
    keep(result, chunk.first_prompt(), replaced.score(replaced.whole, replaced.background()), scores);
    report(0.999F * (chunk.first_prompt() + chunk.prompts()) / tokenized.prompts());
  }
  finish(result);
}

std::vector<Setting> GroupScore::settings() {
  const auto keep_only = [this](const std::string& text, const Config& config) {
    group = parse_sites(text, config);
    keeps_group = true;
  };
  return {list_setting("ablate", "The group to ablate, as in 9.6,9.9 or mlp.8-11", group, parse_sites, ""),
          {"keep", "The heads to keep, while all others are ablated", "", keep_only},
          knockout_heads_setting()};
}

std::string GroupScore::misuse(const TypedSettings& typed) const {
  if (typed.contains("ablate") && typed.contains("keep")) return "--ablate excludes --keep";
  return typed.empty() ? "score needs a group. Give --ablate or --keep, as in --keep 9.6,9.9, or --knockout." : "";
}

void GroupScore::check(const Setup& setup, const Config& config) const {
  if (setup.goes_by_position()) throw Error("Only a sweep goes through each position. Name one, or all.");
  if (setup.knockout.empty() && !heads.empty())
    throw Error("--in says where a knockout is. Give --knockout FROM:TO too.");
  if (!setup.knockout.empty() && !group.empty())
    throw Error(
        "A score is of a knockout or of a group. To mute heads beside a knockout, give them gain 0 with --damp.");
  for (const Site& site : group) {
    site.require(config);
    if (keeps_group && site.hook != Hook::z)
      throw Error("Keeping a group ablates only the other heads, so {} stays in any case. Leave it out of the group.",
                  site.name());
  }
}

void GroupScore::merge(ExperimentResult& whole, std::span<ExperimentResult> others) const {
  Share::merge(whole, others);
  finish(whole);
}

std::vector<Edit> GroupScore::edits_of(const ExperimentResult& result, const ResultRow& row,
                                       const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk,
                                       const Compute& compute) const {
  return edits_for_control(*this, result, row.control,
                           Replacements(Ablator(tokenized, compute, hooks_of(*this)), chunk));
}

void GroupScore::describe_settings(OrderedJson& json) const {
  json[keeps_group ? "keep" : "group"] = describe_sites(group);
}

void GroupScore::read_settings(const Fields& fields, const HeadGrid& grid) {
  keeps_group = fields.has("keep");
  group = read_own_sites(fields, keeps_group ? "keep" : "group", grid);
}

std::string GroupScore::part_cell(const ExperimentResult& result) const {
  if (group.empty())
    return csv_text(
        result.spec.knockout.empty() ? "noise" : "knockout in " + (heads.empty() ? "all" : names_of(sites_of(heads))));
  return csv_text((keeps_group ? "only " : "without ") + names_of(group));
}

}  // namespace llmx::lab
