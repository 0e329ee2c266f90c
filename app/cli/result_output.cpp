#include "app/cli/result_output.hpp"

#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "core/lab/results/result_csv.hpp"
#include "core/lab/results/result_file.hpp"

namespace llmx::cli {

bool ResultOutput::uses_standard_output() const { return out == kStandardOutput || per_prompt == kStandardOutput; }

void ResultOutput::check(bool prints_json) const {
  if (prints_json && uses_standard_output())
    throw WrongUsage("--json needs standard output for itself. Give a file in place of -.");
}

void ResultOutput::write(const lab::ExperimentResult& result) const {
  if (per_prompt == kStandardOutput) {
    lab::stream_per_prompt_csv(result, [](const std::string& piece) { fmt::print("{}", piece); });
  } else if (!per_prompt.empty()) {
    lab::write_per_prompt_csv(per_prompt, result);
  }
  if (result.spec.kind().info().prints_findings && out == kStandardOutput) {
    OrderedJson findings;
    result.spec.kind().describe_findings(result, findings, /*is_for_file=*/false);
    print_json(findings);
  } else if (out == kStandardOutput) {
    fmt::print("{}", lab::results_csv(result));
  } else if (!out.empty()) {
    lab::write_results(out, result);
  }
}

}  // namespace llmx::cli
