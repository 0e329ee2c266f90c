#include "core/base/system.hpp"

#include <fmt/chrono.h>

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

std::string local_time(std::chrono::sys_seconds time) {
  return fmt::format("{:%Y-%m-%d %H:%M}", in_local_time(time.time_since_epoch().count()));
}

std::filesystem::path user_cache_folder() {
  const auto chosen = environment_variable("XDG_CACHE_HOME");
  return chosen ? expand_home(*chosen) : usual_folders().cache;
}

std::filesystem::path user_state_folder() {
  const auto chosen = environment_variable("XDG_STATE_HOME");
  return chosen ? expand_home(*chosen) : usual_folders().state;
}

std::filesystem::path expand_home(const std::string& path) {
  if (!path.starts_with('~') ||
      (path.size() > 1 && path[1] != '/' && path[1] != std::filesystem::path::preferred_separator))
    return path;
  return usual_folders().home.string() + path.substr(1);
}

}  // namespace llmx
