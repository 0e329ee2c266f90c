#include "core/base/system.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include <fmt/chrono.h>
#include <fnmatch.h>
#include <new>
#include "core/base/control_groups.hpp"
#include "core/base/error.hpp"

namespace llmx {
namespace {

double available_memory() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) bytes = kibibytes * 1024;
  }
  return std::min(bytes, read_group_limits().free_bytes);
}

}  // namespace

const char* app_version() { return LLMX_VERSION; }

int usable_cores() {
  cpu_set_t allowed;
  const double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return std::max(1, static_cast<int>(std::min(cores, std::ceil(read_group_limits().cores))));
}

void require_memory(double bytes, std::string_view purpose) {
  constexpr double kAlwaysFits = 64e6;
  if (bytes < kAlwaysFits) return;
  if (const double available = available_memory(); bytes > available) {
    throw Error("{} needs {:.1f} GB of memory, and {:.1f} GB is free. Choose a smaller model or close other programs.",
                purpose, bytes / 1e9, available / 1e9);
  }
}

std::byte* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  constexpr std::size_t kCacheLine = 64;
  void* memory = nullptr;
  if (posix_memalign(&memory, bytes >= kHugePage ? kHugePage : kCacheLine, std::max(bytes, kCacheLine)) != 0)
    throw std::bad_alloc();
  if (bytes >= kHugePage) madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  return static_cast<std::byte*>(memory);
}

long thread_number() { return gettid(); }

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

std::optional<std::filesystem::path> system_certificates() {
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(path, R_OK) == 0) return path;
  }
  return std::nullopt;
}

std::filesystem::path expand_home(const std::string& path) {
  if (path != "~" && !path.starts_with("~/")) return path;
  return environment_variable("HOME").value_or(std::filesystem::temp_directory_path().string()) + path.substr(1);
}

}  // namespace llmx
