#include "core/lab/experiments/score/score.hpp"

#include "core/base/error.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/results/fields.hpp"
#include "core/lab/results/result.hpp"
#include "core/lab/sites.hpp"
#include "core/model/forward.hpp"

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

/// The prompt itself is read at the same places as the corrupted one that runs.
void check_masks(const TokenizedPrompts& tokenized) {
  const Config& config = tokenized.model().config();
  const PromptSet& set = *tokenized.setup().prompts;
  for (const TokenizedPrompts::Sequence& sequence : tokenized.sequences()) {
    if (output_row(config, sequence.donor.ids) != output_row(config, sequence.tokens.ids))
      throw Error("{}, {}: The corrupted prompt has its mask elsewhere. Put both masks in one place.", set.name,
                  set.table.place_of(sequence.prompt));
  }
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
  if (group.empty()) throw Error("A score needs a group. Choose at least one head.");
  const bool runs_corrupted = result.spec.ablation == Ablation::restore;
  std::vector<int> controls = {0};
  const char* share = "";
  if (runs_corrupted) {
    check_masks(tokenized);
    controls.push_back(kClean);
    share = " The share recovered is (value − baseline) / (clean − baseline), where clean is the prompt itself.";
  } else if (hooks_of(*this).size() == 1) {  // ablating every head says nothing about a group of other parts
    controls.push_back(kEmpty);
    share = " Faithfulness is (value − empty) / (baseline − empty), where empty has every head replaced.";
  }
  result.method =
      fmt::format("{}{} is replaced {} with {}, all together. The group is {}.{} {} {}",
                  runs_corrupted ? "The corrupted prompt runs. " : "",
                  keeps_group ? "The output of every head outside the group" : "The output of each of the group",
                  describe_position(result.spec), describe_replacement(result.spec, tokenized.mean_over()),
                  names_of(group), share, tokenized.describe_metric(), tokenized.describe_conditions());
  if (result.baseline.empty()) lay_out(result, tokenized.prompts(), controls, result.shard.index, result.shard.count);

  const Ablator ablator(tokenized, compute, hooks_of(*this));
  for (const TokenizedPrompts::Chunk& chunk : tokenized.chunks()) {
    if (!std::isnan(result.baseline[chunk.first_prompt()])) continue;
    const Replacements replaced(ablator, chunk);
    const std::vector<Scores> scores = mapped(result.rows, [&](const ResultRow& row) {
      if (row.control == kClean)
        return replaced.score(TokenizedPrompts::batch_of(chunk, &TokenizedPrompts::Sequence::donor),
                              replaced.background());
      return replaced.score(replaced.whole,
                            replaced.with_background(ablated_in(*this, result.identity.grid, row.control)));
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
          {"keep", "The heads to keep, while all others are ablated", "", keep_only}};
}

std::string GroupScore::misuse(const TypedSettings& typed) const {
  if (typed.contains("ablate") && typed.contains("keep")) return "--ablate excludes --keep";
  return typed.empty() ? "score needs a group. Give --ablate or --keep, as in --keep 9.6,9.9." : "";
}

void GroupScore::check(const Setup& setup, const Config& config) const {
  if (setup.goes_by_position()) throw Error("Only a sweep goes through each position. Name one, or all.");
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
  return Replacements(Ablator(tokenized, compute, hooks_of(*this)), chunk)
      .with_background(ablated_in(*this, result.identity.grid, row.control));
}

void GroupScore::describe_settings(OrderedJson& json) const {
  json[keeps_group ? "keep" : "group"] = describe_sites(group);
}

void GroupScore::read_settings(const Fields& fields, const HeadGrid& grid) {
  keeps_group = fields.has("keep");
  group = read_own_sites(fields, keeps_group ? "keep" : "group", grid);
}

std::string GroupScore::part_cell(const ExperimentResult& /*result*/) const {
  return csv_text((keeps_group ? "only " : "without ") + names_of(group));
}

}  // namespace llmx::lab
