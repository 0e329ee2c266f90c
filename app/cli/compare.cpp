#include "core/sandbox/comparison.hpp"

#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/sandbox/extremes.hpp"

namespace llmx::cli {
namespace {

struct CompareOptions {
  std::string kind;
  std::optional<int> seeds;
};

constexpr std::string_view kExtremes = "extremes";

/// Adds it to `runs`, and prints its line unless JSON is wanted. The recipe has the run's own seed.
void report_run(const Invocation& invocation, const sandbox::Recipe& recipe, float loss, const OrderedJson& scores,
                OrderedJson& runs) {
  runs.push_back({{"heads", recipe.heads},
                  {"wo", recipe.output_projection},
                  {"seed", recipe.seed},
                  {"loss", json_number(loss)},
                  {"scores", scores}});
  if (invocation.options.json) return;
  fmt::print("{} × {}{}, seed {}:", recipe.heads, recipe.d_k,
             recipe.output_projection ? "" : " without the output projection", recipe.seed);
  for (const auto& [name, score] : scores.items()) fmt::print("  {} {:.1f}%", name, 100 * score.get<double>());
  fmt::print("\n");
}

void compare_on_extremes(const Invocation& invocation, int seeds, OrderedJson& runs) {
  sandbox::extremes::Request request{invocation.recipe(), seeds};
  if (!invocation.options.given.contains("--steps")) request.recipe.steps = sandbox::extremes::kSteps;
  invocation.announce_training(request.recipe,
                               seeds);  // two models, each on lists less than half as long as a sentence
  const auto comparison = sandbox::extremes::compare(
      request, invocation.compute,
      [show = ProgressBar::shared(), seeds](const auto& so_far) { show(so_far.progress(seeds)); });
  for (std::size_t side = 0; side < 2; ++side) {
    sandbox::Recipe recipe = comparison.recipes.at(side);
    for (const sandbox::extremes::Trial& trial : comparison.trials.at(side)) {
      report_run(invocation, recipe, trial.loss, {{kExtremes, json_number(trial.accuracy)}}, runs);
      ++recipe.seed;
    }
  }
}

void compare_on_contest(const Invocation& invocation, sandbox::ComparisonKind kind, OrderedJson& runs) {
  invocation.announce_training(invocation.recipe(), 2 * sandbox::kComparisonSeeds);
  const auto comparison =
      sandbox::compare(kind, invocation.recipe(), invocation.compute,
                       [show = ProgressBar::shared()](const auto& so_far) { show(so_far.progress()); });
  for (const sandbox::Side& side : comparison.sides) {
    sandbox::Recipe recipe = side.recipe;
    for (const sandbox::Trial& trial : side.trials) {
      OrderedJson scores;
      for (std::size_t measure = 0; measure < comparison.measures.size(); ++measure)
        scores[comparison.measures[measure]] = json_number(trial.snapshots.back().scores[measure]);
      report_run(invocation, recipe, trial.losses.back(), scores, runs);
      ++recipe.seed;
    }
  }
}

void compare(const Invocation& invocation, const CompareOptions& own) {
  if (!invocation.options.task.empty()) throw WrongUsage("The comparisons have tasks of their own. Leave --task out.");
  OrderedJson runs = OrderedJson::array();
  if (own.kind == kExtremes) {
    compare_on_extremes(invocation, own.seeds.value_or(sandbox::extremes::kSeeds), runs);
  } else {
    if (own.seeds) throw WrongUsage("--seeds is for compare extremes. The other comparisons always take four.");
    compare_on_contest(invocation, named<sandbox::ComparisonKind>(own.kind, sandbox::kComparisonNames), runs);
  }
  if (invocation.options.json) print_json({{"runs", runs}});
}

}  // namespace

void define_compare(CommandLine& line) {
  const auto [command, own] = line.add("compare", "Train two kinds of sandbox model on several seeds", compare);
  line.add_recipe_options(command);
  std::vector<std::string_view> names(sandbox::kComparisonNames.begin(), sandbox::kComparisonNames.end());
  names.push_back(kExtremes);
  command.add_option("contest", own.kind, "What to compare")->required()->check(one_of(names));
  command.add_option("--seeds", own.seeds, "For extremes: how many seeds (default: 10)")->check(CLI::Range(1, 1000));
}

}  // namespace llmx::cli
