#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/cli/result_output.hpp"

namespace llmx::cli {
namespace {

struct PromptsOptions {
  std::string name, out;
  std::optional<int> count;
  int seed = 0;
};

void prompts(const Invocation& invocation, const PromptsOptions& own) {
  const Options& options = invocation.options;
  ResultOutput{.out = own.out}.check(options.json);
  const lab::ShippedSet& set = *lab::find_shipped_set(own.name);
  const lab::PromptsPtr generated = lab::generate_prompts(set, own.count.value_or(set.rows), own.seed);
  write_or_print(own.out, table_csv(generated->table));
  if (set.join != lab::Join::automatic) {
    print_note(fmt::format("A file cannot hold its set's settings, so run it with --join {} --metric {}.",
                           lab::name_of(set.join, lab::kJoinNames), set.metric));
  }
  if (options.json) print_json({{"out", own.out}, {"prompts", generated->table.rows.size()}});
}

}  // namespace

void define_prompts(CommandLine& line) {
  const auto [command, own] = line.add("prompts", "Write a shipped prompt set as CSV", prompts);
  std::vector<std::string_view> sets;
  std::ranges::transform(lab::kShippedSets, std::back_inserter(sets), &lab::ShippedSet::name);
  command.add_option("set", own.name, "Which")->required()->check(one_of(sets));
  command.add_option("--count", own.count, "How many rows")->check(CLI::Range(1, static_cast<int>(kMostTableRows)));
  command.add_option("--seed", own.seed, "Another seed gives other rows");
  command.add_option("--out", own.out, "The file to write")->required();
}

}  // namespace llmx::cli
