#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/experiment_run.hpp"
#include "app/cli/output.hpp"
#include "core/lab/sites.hpp"
#include "core/lab/weights/head_weights.hpp"

namespace llmx::cli {
namespace {

struct WeightsOptions {
  std::string out, heads;
};

void print_weights(const lab::WeightsReport& report) {
  fmt::print(
      "Main rank: the singular values that hold 90% of the squares. Random matrices compose at about {:.3f}.\n\n",
      report.chance_composition);
  fmt::print("{:>10} {:>13} {:>13} {:>6} {:>9}   {:<17}{:<17}{}\n", "head", "OV rank, main", "QK rank, main", "copies",
             "opposes", "Q reads", "K reads", "V reads");
  const auto share = [](float value) { return std::isnan(value) ? "" : fmt::format("{:.0f}%", 100 * value); };
  for (const lab::HeadWeights& own : report.heads) {
    fmt::print("{:>10} {:>7}, {:>4} {:>7}, {:>4} {:>6} {:>9}   ", own.head.name(), own.ov.rank, own.ov.main_rank,
               own.qk.rank, own.qk.main_rank, share(own.copy_score), share(own.negative_copy_score));
    for (const auto& strongest : own.composition)
      fmt::print("{:<17}", strongest ? fmt::format("{} ({:.3f})", strongest->head.name(), strongest->score) : "");
    fmt::print("\n");
  }
}

bool holds_report(const fs::path& path) { return holds_format(path, "llm-explorer-weights", 1, ",ov_rank,qk_rank,"); }

void weights(const Invocation& invocation, const WeightsOptions& own) {
  ResultOutput{.out = own.out}.check(invocation.options.json);
  const Model model = invocation.open_model();
  const lab::WeightsReport report = lab::analyse_weights(model, lab::parse_heads(own.heads, model.config()),
                                                         invocation.compute, ProgressBar::shared());
  if (own.out == kStandardOutput) return fmt::print("{}", lab::weights_csv(report));
  if (!own.out.empty()) lab::write_weights_report(own.out, report);
  if (!invocation.options.json) return print_weights(report);
  OrderedJson json = lab::describe_weights(report);
  json["out"] = own.out;
  print_json(json);
}

}  // namespace

void define_weights(CommandLine& line) {
  const auto [command, own] =
      line.add("weights", "Show what each head's weights do: ranks, copying and composition", weights);
  line.add_model_options(command, CommandLine::SandboxNames::prefixed);
  command.add_option("--heads", own.heads, "Only these, as in 9.6,9.9 or 7-9.*");
  line.guard(command.add_option("--out", own.out, "The results: a .csv, a .json, or - for standard output"),
             holds_report);
}

}  // namespace llmx::cli
