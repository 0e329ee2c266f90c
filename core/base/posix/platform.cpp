// The part of platform.hpp and system.hpp that Linux and the browser share.
#include "core/base/platform.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <cstdlib>

#include "core/base/system.hpp"

namespace llmx {

void free_aligned(std::byte* memory) { std::free(memory); }

bool matches_pattern(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool errors_go_to_a_terminal() { return isatty(STDERR_FILENO) != 0; }

std::tm in_local_time(std::time_t time) {
  std::tm parts{};
  localtime_r(&time, &parts);
  return parts;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::filesystem::file_time_type write_time(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::last_write_time(path, ignored);
}

UserFolders usual_folders() {
  const std::filesystem::path home =
      environment_variable("HOME").value_or(std::filesystem::temp_directory_path().string());
  return {home, home / ".cache", home / ".local" / "state"};
}

std::optional<std::string> system_proxy(const std::string& /*url*/) { return std::nullopt; }

}  // namespace llmx
