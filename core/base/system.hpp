#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// What the library asks of the operating system, apart from files.
namespace llmx {

const char* app_version();

/// Those that the process may run on, or fewer if its share of time is limited.
int usable_cores();

/// Throws an Error that names `purpose` when `bytes` more would not fit in memory.
void require_memory(double bytes, std::string_view purpose);

/// Aligned for vectors and, if large, on huge pages, which make streaming through weights cheaper.
std::byte* allocate_aligned(std::size_t bytes);
/// On Linux, std::free does the same.
void free_aligned(std::byte* memory);

/// Differs between any two threads that are running on this machine.
long thread_number();

/// With the shell's *, ? and […].
bool matches_pattern(const std::string& pattern, const std::string& text);

bool errors_go_to_a_terminal();

/// Such as 2026-03-01 14:05, in the user's time zone.
std::string local_time(std::chrono::sys_seconds time);

/// Empty variables count as unset.
std::optional<std::string> environment_variable(const char* name);

/// XDG_CACHE_HOME, else ~/.cache or Windows' local application data.
std::filesystem::path user_cache_folder();

/// XDG_STATE_HOME, else ~/.local/state or Windows' roaming application data.
std::filesystem::path user_state_folder();

/// The file of certificates that this system trusts, if it has one in a usual place.
std::optional<std::filesystem::path> system_certificates();

/// Replaces a leading ~ by the home folder.
std::filesystem::path expand_home(const std::string& path);

}  // namespace llmx
