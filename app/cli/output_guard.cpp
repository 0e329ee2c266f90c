#include "app/cli/output_guard.hpp"

#include "core/base/error.hpp"
#include "core/lab/results/result_file.hpp"

namespace llmx::cli {
namespace {

bool is_same_file(const fs::path& first, const fs::path& second) {
  std::error_code absent;
  return resolved_path(first) == resolved_path(second) || fs::equivalent(first, second, absent);
}

}  // namespace

void check_outputs(const std::vector<NamedPath>& outputs, const std::vector<NamedPath>& inputs) {
  for (const NamedPath& output : outputs) {
    const std::string name = output.path.string();
    for (const NamedPath& other : std::span(outputs.data(), &output)) {
      if (is_same_file(output.path, other.path))
        throw Error("{} and {} both name {}. Give each a file of its own.", other.option, output.option, name);
    }
    for (const NamedPath& input : inputs) {
      if (is_same_file(output.path, input.path))
        throw Error("{} is what this command reads, as {}. Give {} another name.", name, input.option, output.option);
    }
    std::error_code unknown;
    if (is_file(output.path) && fs::file_size(output.path, unknown) > 0 && !output.is_own_kind(output.path)) {
      throw Error("{} holds other work than this command writes. Give {} another name, or delete that file first.",
                  name, output.option);
    }
  }
}

std::string start_of(const fs::path& path) {
  const File file(path, File::Mode::read);
  std::string start(std::min<std::uint64_t>(file.size(), 8192), '\0');
  file.read(0, std::as_writable_bytes(std::span(start)));
  return start;
}

bool holds_format(const fs::path& path, std::string_view format, int newest_version, std::string_view columns) {
  std::string start = start_of(path);
  if (!start.starts_with('{')) return start.substr(0, start.find('\n')).find(columns) != std::string::npos;
  std::erase_if(start, [](char c) { return c == ' ' || c == '\n' || c == '\r'; });
  for (int version = 1; version <= newest_version; ++version) {
    if (start.starts_with(fmt::format(R"({{"format":"{}","format_version":{},)", format, version))) return true;
  }
  return false;
}

bool holds_results(const fs::path& path) {
  return holds_format(path, lab::kRunFormat, lab::kRunFormatVersion, ",method,app_version,experiment,shard");
}

bool holds_results_per_prompt(const fs::path& path) { return holds_format(path, "", 0, ",row,effect,value,baseline,"); }

}  // namespace llmx::cli
