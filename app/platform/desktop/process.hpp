#pragma once

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

/// What the desktop app asks of Linux or Windows. Each has its process.cpp.
namespace llmx::platform {

/// Where a program is on the PATH or, on Windows, beside this one.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// The user's, with the preferred one first, as in "es_MX.UTF-8" or "zh-CN".
std::vector<std::string> system_locales();

/// How to get what is missing, as a sentence.
const char* ffmpeg_advice();
const char* opengl_advice();

/// Makes the allocator keep freed activations for the next pass, instead of returning them to the system each time.
/// Each thread's heap keeps up to that much at its end.
void tune_allocator(int kept_megabytes);

/// Returns the freed memory inside the heaps to the system.
void release_spare_memory();

/// If a mapped file is cut short or its disk goes away, the process then ends with a message and status 1.
void explain_lost_mappings();
constexpr std::string_view kLostMapping =
    "llm-explorer: The model's file changed or went away while it was being read. Try again.\n";

/// For after a failed write. Ends the process without a word, as other programs do, if standard output is a pipe whose
/// reader has gone.
void end_if_output_was_closed();

/// Turns Ctrl+C, SIGTERM and a closed terminal into a request to stop, so that work unwinds and leaves no partial file.
/// If it has not ended three seconds later, the process exits. Create it before any other thread.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::jthread listener_;
};

}  // namespace llmx::platform
