#pragma once

#include <optional>
#include <stop_token>
#include "app/host/host.hpp"

namespace llmx::platform {

/// Asks with the desktop's own dialog, on Linux through zenity or kdialog, and waits. Gives an empty path if the user
/// cancelled, and none if there is no such dialog or it did not start.
std::optional<fs::path> ask_for_file(const FileQuestion& request, const std::stop_token& stop);

}  // namespace llmx::platform
