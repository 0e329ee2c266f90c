#pragma once

#include "app/state/scene.hpp"
#include "core/io/file.hpp"

namespace llmx::chooser {

// The built-in file dialog's actions.

void open(Scene& scene, const Errand& errand, const fs::path& suggestion, const std::string& extension);
void enter(Scene& scene, const fs::path& folder);
void set_name(Scene& scene, const std::string& name);
/// Enters the folder that the name means, or hands the file on as an errand. Asks once before replacing a file.
void accept(Scene& scene);

/// Adds the extension to a name that lacks it.
fs::path with_extension(const fs::path& path, const std::string& extension);

}  // namespace llmx::chooser
