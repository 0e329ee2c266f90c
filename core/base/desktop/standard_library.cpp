// The part of platform.hpp that the desktop's standard library does well.
#include "core/base/platform.hpp"

namespace llmx {

double available_space(const std::filesystem::path& folder) {
  std::error_code unknown;  // which gives the largest number
  return static_cast<double>(std::filesystem::space(folder, unknown).available);
}

std::chrono::sys_seconds last_written(const std::filesystem::path& path) {
  std::error_code error;
  const auto time = std::filesystem::last_write_time(path, error);
  return error ? std::chrono::sys_seconds()
               : std::chrono::floor<std::chrono::seconds>(std::chrono::file_clock::to_sys(time));
}

void sleep_while(const std::atomic<int>& value, int old) { value.wait(old); }

void wake_sleepers(std::atomic<int>& value) { value.notify_all(); }

std::from_chars_result read_float(std::string_view text, float& value) {
  return std::from_chars(text.data(), text.data() + text.size(), value);
}

}  // namespace llmx
