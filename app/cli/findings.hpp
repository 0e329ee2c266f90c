#pragma once

#include "app/cli/command_line.hpp"
#include "core/analysis/writing.hpp"

namespace llmx::cli {

/// Adds --out, for a JSON file of that format.
CLI::Option* add_findings_option(CommandLine& line, CLI::App& command, const char* format, std::string& out);
/// Writes `findings` to any --out, after a format and a version, and prints them or the text.
void report_findings(const Invocation& invocation, const char* format, const std::string& out,
                     const OrderedJson& findings, const std::string& text);
/// Adds the loss on ordinary text to both, if the model has one.
void add_cost(const std::optional<Cost>& cost, OrderedJson& findings, std::string& text);

}  // namespace llmx::cli
