#include "core/system.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "core/error.hpp"

namespace llmx {
namespace {

double available_memory() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) bytes = kibibytes * 1024;
  }
  std::ifstream container_limit("/sys/fs/cgroup/memory.max");
  if (double limit = 0; container_limit >> limit) bytes = std::min(bytes, limit);
  return bytes;
}

}  // namespace

const char* app_version() { return LLMX_VERSION; }

int usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? std::max(1, CPU_COUNT(&allowed)) : 1;
}

void require_memory(double bytes, std::string_view purpose) {
  constexpr double kAlwaysFits = 64e6;
  if (bytes < kAlwaysFits) return;
  if (const double available = available_memory(); bytes > available) {
    throw Error("{} needs {:.1f} GB of memory, and {:.1f} GB is free. Choose a smaller model or close other programs.",
                purpose, bytes / 1e9, available / 1e9);
  }
}

void advise_huge_pages(void* memory, std::size_t bytes) { madvise(memory, bytes, MADV_HUGEPAGE); }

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
