#include "core/base/system.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include <fmt/chrono.h>
#include <fnmatch.h>
#include "core/base/error.hpp"
#include "core/base/platform.hpp"

namespace llmx {

const char* app_version() { return LLMX_VERSION; }

void require_memory(double bytes, std::string_view purpose) {
  constexpr double kAlwaysFits = 64e6;
  if (bytes < kAlwaysFits) return;
  if (const double available = available_memory(); bytes > available) {
    throw Error("{} needs {:.1f} GB of memory, and {:.1f} GB is free. {}", purpose, bytes / 1e9, available / 1e9,
                memory_advice());
  }
}

bool matches_pattern(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool errors_go_to_a_terminal() { return isatty(STDERR_FILENO) != 0; }

std::string local_time(std::chrono::sys_seconds time) {
  const std::time_t seconds = time.time_since_epoch().count();
  std::tm parts{};
  localtime_r(&seconds, &parts);
  return fmt::format("{:%Y-%m-%d %H:%M}", parts);
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::filesystem::path user_cache_folder() {
  return expand_home(environment_variable("XDG_CACHE_HOME").value_or("~/.cache"));
}

std::filesystem::path user_state_folder() {
  return expand_home(environment_variable("XDG_STATE_HOME").value_or("~/.local/state"));
}

std::filesystem::path expand_home(const std::string& path) {
  if (path != "~" && !path.starts_with("~/")) return path;
  return environment_variable("HOME").value_or(std::filesystem::temp_directory_path().string()) + path.substr(1);
}

}  // namespace llmx
