#pragma once

#include <chrono>

#include "core/base/http.hpp"

/// When a request to the hub is worth making again.
namespace llmx {

bool is_temporary(const http::Response& response);
/// As long as the server asks, up to five minutes; otherwise twice as long each time. `attempt` counts from 1.
std::chrono::milliseconds retry_wait(const http::Response& response, int attempt, std::chrono::milliseconds first);
void sleep_unless_stopped(std::chrono::milliseconds time, const std::stop_token& stop);

}  // namespace llmx
