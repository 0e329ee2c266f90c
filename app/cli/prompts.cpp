#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/experiment_run.hpp"
#include "app/cli/output.hpp"

namespace llmx::cli {
namespace {

struct PromptsOptions {
  std::string name, out;
  std::optional<int> count;
  int seed = 0;
};

/// To the byte: one that has been edited is the user's own. Any of the first seeds counts, as does the given one.
bool holds_shipped_set(const fs::path& path, int given_seed) {
  constexpr int kSeedsTried = 1000;
  if (fs::file_size(path) > kTableFileLimit) return false;
  const std::string bytes = File(path, File::Mode::read).read_all(kTableFileLimit);
  const auto rows = static_cast<int>(std::ranges::count(bytes, '\n')) - 1;
  for (int seed = -1; seed < kSeedsTried && rows > 0; ++seed) {
    for (const lab::ShippedSet& set : lab::kShippedSets) {
      const auto first = [&](int count) {
        return table_csv(lab::generate_prompts(set, count, seed < 0 ? given_seed : seed)->table);
      };
      if (bytes.starts_with(first(std::min(rows, 3))) && bytes == first(rows)) return true;
    }
  }
  return false;
}

void prompts(const Invocation& invocation, const PromptsOptions& own) {
  const Options& options = invocation.options;
  ResultOutput{.out = own.out}.check(options.json);
  const lab::ShippedSet& set = *lab::find_shipped_set(own.name);
  const lab::PromptsPtr generated = lab::generate_prompts(set, own.count.value_or(set.rows), own.seed);
  write_or_print(own.out, table_csv(generated->table));
  if (set.metric != "logit-diff")
    print_note(fmt::format("A file cannot name a metric, so give --metric {} to measure what the shipped set does.",
                           set.metric));
  if (options.json) print_json({{"out", own.out}, {"prompts", generated->table.rows.size()}});
}

}  // namespace

void define_prompts(CommandLine& line) {
  const auto [command, own] = line.add("prompts", "Write a shipped prompt set as CSV", prompts);
  const auto sets = mapped(lab::kShippedSets, [](const lab::ShippedSet& set) { return std::string_view(set.name); });
  command.add_option("set", own.name, "Which")->required()->check(one_of(sets));
  command.add_option("--count", own.count, "How many rows")->check(CLI::Range(1, static_cast<int>(kMostTableRows)));
  command.add_option("--seed", own.seed, "Another seed gives other rows");
  line.guard(command.add_option("--out", own.out, "The file to write"),
             [&seed = own.seed](const fs::path& path) { return holds_shipped_set(path, seed); })
      ->required();
}

}  // namespace llmx::cli
