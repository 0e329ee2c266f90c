#include "app/cli/result_output.hpp"

#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "core/lab/result_csv.hpp"
#include "core/lab/result_file.hpp"

namespace llmx::cli {

bool ResultOutput::uses_standard_output() const { return out == kStandardOutput || per_prompt == kStandardOutput; }

void ResultOutput::check(bool prints_json) const {
  if (prints_json && uses_standard_output())
    throw WrongUsage("--json needs standard output for itself. Give a file in place of -.");
}

void ResultOutput::write(const lab::ExperimentResult& record) const {
  if (per_prompt == kStandardOutput) {
    lab::stream_per_prompt_csv(record, [](const std::string& piece) { fmt::print("{}", piece); });
  } else if (!per_prompt.empty()) {
    lab::write_per_prompt_csv(per_prompt, record);
  }
  // A circuit is a graph, and is a table only on request.
  if (record.plan.kind == lab::Kind::circuit && out == kStandardOutput) {
    print_json(lab::describe_faithfulness(record));
  } else if (out == kStandardOutput) {
    fmt::print("{}", lab::results_csv(record));
  } else if (!out.empty()) {
    lab::write_results(out, record);
  }
}

}  // namespace llmx::cli
