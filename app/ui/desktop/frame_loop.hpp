#pragma once

#include "app/ui/application.hpp"

namespace llmx {

/// Returns when the window is closed or `stop` asks.
void run_until_closed(Application& application, const std::stop_token& stop);

}  // namespace llmx
