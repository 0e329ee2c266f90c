#pragma once

#include "app/state/deck.hpp"
#include "core/families/descriptions.hpp"

namespace llmx {

/// Scenes and cues as JSON. `folder` is that of the file: a model's folder is written relative to it, so that the two
/// can move together, unless they have only the root in common.

OrderedJson describe_scene(const Scene& scene, const fs::path& folder);
Scene read_scene(const Fields& fields, const fs::path& folder, const Lesson& lesson);

OrderedJson describe_cue(const Cue& cue);
Cue read_cue(const Fields& fields, const Lesson& lesson);

/// Whether a model's source is a folder, which need not exist.
bool names_a_folder(const std::string& source);
/// By their names alone.
bool lies_in(const fs::path& path, const fs::path& folder);
std::string portable_source(const std::string& source, const fs::path& folder);
std::string resolve_source(const std::string& source, const fs::path& folder);

}  // namespace llmx
