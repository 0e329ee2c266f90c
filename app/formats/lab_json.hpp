#pragma once

#include "app/state/scene.hpp"
#include "core/base/json.hpp"

namespace llmx {

/// The Lab's settings, its prompts, and the runs that its page shows.
OrderedJson describe_lab(const Scene& scene, const fs::path& folder);
void read_lab(const Fields& fields, const fs::path& folder, Scene& scene);

}  // namespace llmx
