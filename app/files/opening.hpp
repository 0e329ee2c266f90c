#pragma once

#include "app/state/actions.hpp"
#include "app/state/file_ui.hpp"

namespace llmx {

/// Reads a scene, a deck, a run, a prompt set or a text, and gives the action that shows it. In the Lab, a .txt file is
/// a prompt set. For a file that is not in the request's encoding, the action asks for another.
Action open_any_file(const FileRequest& request, const Scene& scene, const Lesson& lesson);

/// What a file or folder that is dropped on the window means.
Action open_dropped(const fs::path& path);

void note_recent(AppState& state, const fs::path& path);

/// Reads the request's file in its encoding.
EncodingDialog preview_encoding(FileRequest request);

}  // namespace llmx
