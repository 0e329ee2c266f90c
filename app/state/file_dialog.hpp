#pragma once

#include "app/state/app_state.hpp"

namespace llmx::file_dialog {

// The built-in file dialog's actions.

void open(AppState& state, const FileRequest& request, const fs::path& suggestion, const std::string& extension);
void enter(AppState& state, const fs::path& folder);
void set_name(AppState& state, const std::string& name);
/// Enters the folder that the name means, or queues a FileRequest for the file. Asks once before replacing a file.
void accept(AppState& state);

/// Adds the extension to a name that lacks it.
fs::path with_extension(const fs::path& path, const std::string& extension);

}  // namespace llmx::file_dialog
