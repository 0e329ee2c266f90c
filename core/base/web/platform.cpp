#include "core/base/platform.hpp"

#include <emscripten/threading.h>
#include <fast_float/fast_float.h>
#include <malloc.h>

#include <climits>
#include <random>

#include "core/base/system.hpp"
#include "core/base/web/page.hpp"

namespace llmx {

double available_memory() {
  constexpr double kForEverythingElse = 200e6;
  return std::max(0.0, ask_page("memoryLimit").get<double>() - kForEverythingElse - mallinfo().uordblks);
}

const char* memory_advice() { return "A browser gives a page little. Choose a smaller model, or use the desktop app."; }

double available_space(const std::filesystem::path& /*folder*/) { return ask_page("freeStorage").get<double>(); }

const char* file_advice(int code) {
  if (code == ENOENT) return "The browser no longer holds it. Open it again from the File menu.";
  return code == EACCES ? "Another tab of this site is using it. Let that one finish, or close it."
                        : "The browser's storage is full, or this window is a private one. Remove the downloaded "
                          "models, in the model menu, or use an ordinary window.";
}

int usable_cores() {
  constexpr int kMostCores = 8;  // each thread is a worker, which takes time and memory to start
  // The program runs on the page's own thread only if there are no others.
  return emscripten_is_main_browser_thread() ? 1 : std::clamp(emscripten_num_logical_cores(), 1, kMostCores);
}

std::byte* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  void* memory = nullptr;
  if (posix_memalign(&memory, kCacheLine, std::max(bytes, kCacheLine)) != 0) throw std::bad_alloc();
  return static_cast<std::byte*>(memory);
}

/// Tabs share their storage, but each counts its threads from the same number.
long thread_number() {
  thread_local const long number = static_cast<long>(std::random_device()() % INT_MAX) + 1;
  return number;
}

bool may_be_writing(long /*thread*/, const std::filesystem::path& path) {
  return std::chrono::system_clock::now() - last_written(path) < std::chrono::hours(1);
}

std::chrono::sys_seconds last_written(const std::filesystem::path& path) {
  const auto milliseconds = ask_page("lastWritten", path.lexically_normal().string()).get<std::int64_t>();
  return std::chrono::sys_seconds(std::chrono::seconds(milliseconds / 1000));
}

std::optional<std::filesystem::path> system_certificates() { return std::nullopt; }

void sleep_while(const std::atomic<int>& value, int old) {
  while (value.load() == old) emscripten_futex_wait(const_cast<std::atomic<int>*>(&value), old, INFINITY);
}

void wake_sleepers(std::atomic<int>& value) { emscripten_futex_wake(&value, INT_MAX); }

std::from_chars_result read_float(std::string_view text, float& value) {
  const auto result = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return {result.ptr, result.ec};
}

}  // namespace llmx
