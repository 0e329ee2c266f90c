#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/experiment_run.hpp"
#include "app/cli/output.hpp"
#include "app/cli/scan.hpp"
#include "core/base/system.hpp"
#include "core/lab/corpus/scan_file.hpp"
#include "core/lab/results/result_file.hpp"

namespace llmx::cli {
namespace {

struct MergeOptions {
  std::vector<std::string> shard_files;
  ResultOutput output;
  ScanOutput of_scan;
};

/// Windows' terminals pass a name such as part*.json on as it is. One that matches nothing stays, for the error to
/// name.
std::set<std::string> files_named_by(const fs::path& pattern) {
  if (is_file(pattern)) return {pattern.string()};
  std::set<std::string> matches;
  std::error_code ignored;
  for (const auto& item : fs::directory_iterator(pattern.parent_path() / ".", ignored)) {
    const fs::path found = item.path().filename();
    if (matches_pattern(pattern.filename().string(), found.string()))
      matches.insert((pattern.parent_path() / found).string());
  }
  if (matches.empty()) return {pattern.string()};
  return matches;
}

void merge(const Invocation& invocation, const MergeOptions& own) {
  const Options& options = invocation.options;
  own.output.check(options.json);
  std::vector<std::string> files;
  for (const std::string& name : own.shard_files) append(files, files_named_by(name));
  const auto is_json = [](const std::string& path) { return extension_of(path) == "json"; };
  const bool are_scans = is_json(files[0]) && is_scan_file(files[0], options.encoding);
  if (are_scans ? !own.output.per_prompt.empty() : !own.of_scan.per_token.empty() || !own.of_scan.runs.empty())
    throw WrongUsage("--per-prompt is for the shards of an experiment, and --per-token and --run for those of a scan.");
  if (are_scans) {
    const lab::Scan whole = lab::merge_scans(
        mapped(files, [&](const fs::path& path) { return lab::read_scan(path, options.encoding); }), files);
    ScanOutput output = own.of_scan;
    output.out = own.output.out;
    output.write(invocation, whole,
                 [&] { return Invocation{options_for(whole.identity, options), invocation.compute}.open_model(); });
  } else if (std::ranges::all_of(files, is_json)) {
    std::vector<lab::ExperimentResult> shards =
        mapped(files, [&](const fs::path& path) { return lab::read_result(path, options.encoding); });
    lab::ExperimentResult whole = lab::merge_results(std::move(shards), files);
    // A circuit can be measured only now that all its scores are there.
    if (!whole.finished())
      run_and_keep(Invocation{options_for(whole.identity, options), invocation.compute}.open_model(), whole, "",
                   invocation.compute);
    own.output.write(whole);
  } else if (is_json(own.output.out) || !own.output.per_prompt.empty() || std::ranges::any_of(files, is_json)) {
    throw Error(
        "CSV shards hold no single prompts, and merge only into CSV. For more, let every shard write a .json file.");
  } else {
    write_or_print(own.output.out, lab::merge_csv(files, options.encoding));
  }
  if (options.json) print_json({{"out", own.output.out}, {"shards", files.size()}});
}

}  // namespace

void define_merge(CommandLine& line) {
  const auto [command, own] = line.add("merge", "Join the shards of an experiment or a scan", merge);
  command.add_option("--model", line.options.model,
                     "For a circuit or the heads' pages, whose model is no longer where its shards say");
  line.add_encoding_option(command);
  command.add_option("shards", own.shard_files, "Their files")->required();
  line.guard(command.add_option("--out", own.output.out, "The file to write"),
             [](const fs::path& path) { return holds_results(path) || holds_scan(path); })
      ->required();
  own.of_scan.add_options(line, command);
  line.guard(command.add_option("--per-prompt", own.output.per_prompt, "A CSV file for each prompt's results"),
             holds_results_per_prompt);
}

}  // namespace llmx::cli
