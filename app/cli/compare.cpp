#include "core/lab/comparison.hpp"

#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"

namespace llmx::cli {
namespace {

struct CompareOptions {
  std::string contest;
};

void compare(const Invocation& invocation, const CompareOptions& own) {
  invocation.announce_training(invocation.recipe(), 2 * lab::kContestSeeds);
  const lab::Comparison comparison = [&] {
    ProgressBar bar;
    const auto show = [&](const lab::Comparison& so_far) {
      bar.show({"Training", static_cast<double>(so_far.sides[0].trials.size() + so_far.sides[1].trials.size()),
                2.0 * lab::kContestSeeds});
    };
    return lab::compare(lab::contest_named(own.contest), invocation.recipe(), invocation.compute, show);
  }();

  OrderedJson runs = OrderedJson::array();
  for (const auto& [recipe, trials] : comparison.sides) {
    for (std::size_t i = 0; i < trials.size(); ++i) {
      OrderedJson scores;
      for (std::size_t measure = 0; measure < comparison.measures.size(); ++measure) {
        scores[comparison.measures[measure]] = json_number(trials[i].snapshots.back().scores[measure]);
      }
      runs.push_back({{"heads", recipe.heads},
                      {"wo", recipe.output_projection},
                      {"seed", recipe.seed + i},
                      {"loss", json_number(trials[i].losses.back())},
                      {"scores", scores}});
      if (invocation.options.json) continue;
      fmt::print("{} × {}{}, seed {}:", recipe.heads, recipe.d_k,
                 recipe.output_projection ? "" : " without the output projection", recipe.seed + i);
      for (const auto& [name, score] : scores.items()) fmt::print("  {} {:.1f}%", name, 100 * score.get<double>());
      fmt::print("\n");
    }
  }
  if (invocation.options.json) print_json({{"runs", runs}});
}

}  // namespace

void define_compare(CommandLine& line) {
  const auto [command, own] = line.add("compare", "Train two kinds of sandbox model on several seeds", compare);
  line.add_recipe_options(command);
  command.add_option("contest", own.contest, "What to compare")->required()->check(one_of(lab::kContestNames));
}

}  // namespace llmx::cli
