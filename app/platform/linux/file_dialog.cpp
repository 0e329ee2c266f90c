#include "app/platform/desktop/file_dialog.hpp"

#include "app/platform/desktop/process.hpp"
#include "app/platform/desktop/subprocess.hpp"
#include "core/base/error.hpp"
#include "core/base/system.hpp"

namespace llmx::platform {
namespace {

std::vector<std::string> arguments_for(const std::string& program, const FileQuestion& request) {
  const std::string& pattern = request.patterns;
  if (program == "kdialog")
    return {request.saves ? "--getsavefilename" : "--getopenfilename", request.suggestion.string(), pattern};
  std::vector<std::string> arguments = {"--file-selection", request.saves ? "--title=Save" : "--title=Open",
                                        "--filename=" + request.suggestion.string(), "--file-filter=" + pattern,
                                        "--file-filter=*"};
  if (request.saves) arguments.insert(arguments.end(), {"--save", "--confirm-overwrite"});
  return arguments;
}

}  // namespace

std::optional<fs::path> ask_for_file(const FileQuestion& request, const std::stop_token& stop) {
  std::array<std::string, 2> names = {"zenity", "kdialog"};
  if (environment_variable("XDG_CURRENT_DESKTOP").value_or("").find("KDE") != std::string::npos)
    std::swap(names[0], names[1]);
  for (const std::string& name : names) {
    const auto program = find_program(name);
    if (!program) continue;
    try {
      Subprocess dialog(*program, arguments_for(name, request));
      const int status = dialog.wait(stop);
      if (status == 0 && dialog.output().starts_with('/')) return dialog.output();
      // Cancelling and failing to reach the display end with the same status.
      if (status == 1 && dialog.errors().find("open display") == std::string::npos) return fs::path();
    } catch (const Error&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace llmx::platform
