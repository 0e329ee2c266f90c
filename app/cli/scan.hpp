#pragma once

#include "app/cli/command_line.hpp"
#include "core/lab/corpus/scan.hpp"

namespace llmx::cli {

/// Where a scan goes, from `scan` and from `merge`.
struct ScanOutput {
  std::string out, per_token;
  std::vector<std::string> runs;  // whose results the heads' pages also give

  void add_options(CommandLine& line, CLI::App& command);
  /// `open_model` is called only for the heads' pages.
  void write(const Invocation& invocation, const lab::Scan& scan, const std::function<Model()>& open_model) const;
};

/// In any of the forms that ScanOutput::out takes.
bool holds_scan(const fs::path& path);
/// Whether a JSON file that is to be read is a scan, and not a run.
bool is_scan_file(const fs::path& path, const std::string& encoding);

}  // namespace llmx::cli
