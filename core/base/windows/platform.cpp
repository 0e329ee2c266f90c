#include "core/base/platform.hpp"

#include <malloc.h>
#include <shlobj.h>

#include <regex>
#include <thread>

#include "core/base/system.hpp"
#include "core/base/windows/wide_text.hpp"

namespace llmx {
namespace {

std::filesystem::path known_folder(const KNOWNFOLDERID& id) {
  wchar_t* path = nullptr;
  const bool is_known = SUCCEEDED(SHGetKnownFolderPath(id, KF_FLAG_DONT_VERIFY, nullptr, &path));
  const std::unique_ptr<void, decltype(&CoTaskMemFree)> owner(path, &CoTaskMemFree);
  return is_known ? path : std::filesystem::temp_directory_path();
}

}  // namespace

double available_memory() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  return static_cast<double>(std::min(status.ullAvailPhys, status.ullAvailPageFile));
}

const char* memory_advice() { return "Choose a smaller model or close other programs."; }

const char* file_advice(int code) {
  switch (code) {
    case EBUSY: return "Close it there and try again; the file is unchanged.";
    case ENOSPC: return "Free some disk space and try again.";
    case EINVAL: return R"(A name cannot hold < > : " | ? or *.)";
    default: return "Check the path and its permissions.";
  }
}

int usable_cores() { return std::max(1, static_cast<int>(std::thread::hardware_concurrency())); }

std::byte* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  void* memory = _aligned_malloc(std::max(bytes, kCacheLine), kCacheLine);
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<std::byte*>(memory);
}

void free_aligned(std::byte* memory) { _aligned_free(memory); }

long thread_number() { return static_cast<long>(GetCurrentThreadId()); }

bool may_be_writing(long thread, const std::filesystem::path& /*path*/) {
  HANDLE handle = OpenThread(SYNCHRONIZE, FALSE, thread);
  if (handle == nullptr) return GetLastError() == ERROR_ACCESS_DENIED;
  const bool is_running = WaitForSingleObject(handle, 0) == WAIT_TIMEOUT;
  CloseHandle(handle);
  return is_running;
}

/// Windows' own matching knows no […], and ignores the letters' case.
bool matches_pattern(const std::string& pattern, const std::string& text) {
  const std::regex piece(R"(\*+|\[[!^]?[^\]]+\]|\\?[^])");
  std::string expression;
  for (std::sregex_iterator found(pattern.begin(), pattern.end(), piece); found != std::sregex_iterator(); ++found) {
    const std::string part = found->str();
    if (part[0] == '*' || part == "?") {
      expression += part == "?" ? "[^]" : "[^]*";
    } else if (part.size() > 2) {
      expression += part[1] == '!' ? "[^" + part.substr(2) : part;
    } else {
      expression += std::string_view(R"(\^$.|?*+()[]{})").find(part.back()) == std::string_view::npos ? "" : "\\";
      expression += part.back();
    }
  }
  try {
    return std::regex_match(text, std::regex(expression));
  } catch (const std::regex_error&) {
    return false;  // as for a range that runs backwards
  }
}

bool errors_go_to_a_terminal() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != FALSE &&
         (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::tm in_local_time(std::time_t time) {
  std::tm parts{.tm_mday = 1};
  localtime_s(&parts, &time);
  return parts;
}

std::optional<std::string> environment_variable(const char* name) {
  const std::wstring value = filled_text(
      [wide = to_wide(name)](wchar_t* text, DWORD room) { return GetEnvironmentVariableW(wide.c_str(), text, room); });
  return value.empty() ? std::nullopt : std::optional(from_wide(value));
}

std::filesystem::file_time_type write_time(const std::filesystem::path& path) {
  WIN32_FILE_ATTRIBUTE_DATA file{};
  if (GetFileAttributesExW(path.c_str(), GetFileExInfoStandard, &file) == FALSE)
    return std::filesystem::file_time_type::min();
  using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
  constexpr std::chrono::sys_days kFirstTick = std::chrono::year(1601) / 1 / 1;
  return std::chrono::file_clock::from_sys(kFirstTick + Ticks(std::bit_cast<std::int64_t>(file.ftLastWriteTime)));
}

UserFolders usual_folders() {
  const auto home = environment_variable("USERPROFILE");  // which is what ~ means to Python
  return {home ? std::filesystem::path(*home) : known_folder(FOLDERID_Profile), known_folder(FOLDERID_LocalAppData),
          known_folder(FOLDERID_RoamingAppData)};
}

/// Windows keeps its certificates in a store, which libcurl reads.
std::optional<std::filesystem::path> system_certificates() { return std::nullopt; }

}  // namespace llmx
