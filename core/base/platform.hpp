#pragma once

#include <atomic>
#include <charconv>
#include <ctime>
#include <filesystem>
#include <optional>

/// What each platform's folder provides to the library itself, beside the public part in system.hpp.
namespace llmx {

/// The bytes that may still be allocated.
double available_memory();
/// How the user can get more of them.
const char* memory_advice();
/// The bytes that may still be written in an existing folder.
double available_space(const std::filesystem::path& folder);
/// What the user can do about a file's `errno`.
const char* file_advice(int code);

struct UserFolders {
  std::filesystem::path home, cache, state;
};
UserFolders usual_folders();

/// As host:port, if the system's settings, apart from the environment, name one for that address.
std::optional<std::string> system_proxy(const std::string& url);

std::tm in_local_time(std::time_t time);

/// Whether the thread of that number, which made the file, may still be writing it.
bool may_be_writing(long thread, const std::filesystem::path& path);
/// As fs::last_write_time, which on Windows knows only whole seconds. For a file that cannot be examined, the least.
std::filesystem::file_time_type write_time(const std::filesystem::path& path);
/// For showing. The earliest time for a file that cannot be examined.
std::chrono::sys_seconds last_written(const std::filesystem::path& path);

/// As atomic's wait and notify_all, which in a browser would poll.
void sleep_while(const std::atomic<int>& value, int old);
void wake_sleepers(std::atomic<int>& value);

/// As std::from_chars, which some standard libraries have only for whole numbers.
std::from_chars_result read_float(std::string_view text, float& value);

}  // namespace llmx
