#pragma once

#include <optional>
#include <stop_token>
#include "app/host/host.hpp"

namespace llmx::platform {

/// Windows has one. On Linux the app draws its own.
bool has_file_dialog();
/// Waits for the system's dialog. Gives an empty path if the user cancelled, and none if there is no such dialog.
std::optional<fs::path> ask_for_file(const FileQuestion& request, const std::stop_token& stop);

}  // namespace llmx::platform
