#pragma once

#include <optional>
#include <stop_token>
#include "core/io/file.hpp"

namespace llmx::platform {

struct FileRequest {
  bool saves = false;
  fs::path suggestion;   // a folder and a name
  std::string patterns;  // such as "*.csv *.tsv"
};

/// Asks with the desktop's own dialog, through zenity or kdialog, and waits. Gives an empty path if the user cancelled,
/// and none if there is no such dialog or it did not start.
std::optional<fs::path> ask_for_file(const FileRequest& request, const std::stop_token& stop);

}  // namespace llmx::platform
