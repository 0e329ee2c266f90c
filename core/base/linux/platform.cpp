#include "core/base/platform.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <fstream>
#include <new>

#include "core/base/linux/control_groups.hpp"
#include "core/base/system.hpp"

namespace llmx {

double available_memory() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) bytes = kibibytes * 1024;
  }
  return std::min(bytes, read_group_limits().free_bytes);
}

const char* memory_advice() { return "Choose a smaller model or close other programs."; }

const char* file_advice(int code) {
  return code == ENOSPC || code == EDQUOT ? "Free some disk space and try again."
                                          : "Check the path and its permissions.";
}

int usable_cores() {
  cpu_set_t allowed;
  const double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return std::max(1, static_cast<int>(std::min(cores, std::ceil(read_group_limits().cores))));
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

bool may_be_writing(long thread, const std::filesystem::path& /*path*/) {
  return kill(static_cast<pid_t>(thread), 0) == 0 || errno != ESRCH;
}

std::optional<std::filesystem::path> system_certificates() {
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(path, R_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace llmx
