#include "core/families/hub_retry.hpp"

#include <condition_variable>

#include "core/base/error.hpp"
#include "core/base/progress.hpp"

namespace llmx {

bool is_temporary(const http::Response& response) {
  if (!response.failure.empty()) return !response.unreachable;
  return response.status == 408 || response.status == 429 || response.status >= 500;
}

std::chrono::milliseconds retry_wait(const http::Response& response, int attempt, std::chrono::milliseconds first) {
  std::uint64_t seconds = std::strtoull(response.header("retry-after").c_str(), nullptr, 10);
  const std::string limit = response.header("ratelimit");
  if (const std::size_t at = limit.find(";t="); response.status == 429 && at != std::string::npos) {
    seconds = std::strtoull(&limit[at + 3], nullptr, 10);
  }
  return seconds > 0 ? std::chrono::seconds(std::min<std::uint64_t>(seconds, 300)) : first * (1U << (attempt - 1U));
}

void sleep_unless_stopped(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  throw_if_cancelled(stop);
}

}  // namespace llmx
