#include "app/cli/findings.hpp"

#include "app/cli/output.hpp"
#include "app/cli/output_guard.hpp"

namespace llmx::cli {

void report_findings(const Invocation& invocation, const char* format, const std::string& out,
                     const OrderedJson& findings, const std::string& text) {
  OrderedJson file = {{"format", format}, {"format_version", 1}};
  file.update(findings);
  if (!out.empty()) write_or_print(out, readable_json(file));
  if (out != kStandardOutput) invocation.print(findings, text);
}

CLI::Option* add_findings_option(CommandLine& line, CLI::App& command, const char* format, std::string& out) {
  return line.guard(command.add_option("--out", out, "A JSON file for the results"),
                    [format](const fs::path& path) { return holds_format(path, format, 1, format); });
}

void add_cost(const std::optional<Cost>& cost, OrderedJson& findings, std::string& text) {
  if (!cost) return;
  findings["cost"] = {{"before", cost->plain}, {"after", cost->now}};
  text += fmt::format("Loss on ordinary text: {:.3f} → {:.3f}\n", cost->plain, cost->now);
}

}  // namespace llmx::cli
