#pragma once

#include "app/state/actions.hpp"

namespace llmx {

/// Reads a scene, a deck, a run, a prompt set or a text, and gives the action that shows it. In the Lab, a .txt file is
/// a prompt set.
Action open_any_file(const Errand& errand, bool in_lab);

/// What a file or folder that is dropped on the window means.
Action open_dropped(const fs::path& path);

void note_recent(Scene& scene, const fs::path& path);

}  // namespace llmx
