#include "app/platform/desktop/file_dialog.hpp"

namespace llmx::platform {

bool has_file_dialog() { return false; }

std::optional<fs::path> ask_for_file(const FileQuestion& /*request*/, const std::stop_token& /*stop*/) {
  return std::nullopt;
}

}  // namespace llmx::platform
