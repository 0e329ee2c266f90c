#pragma once

#include "app/state/scene.hpp"
#include "core/base/json.hpp"

namespace llmx {

/// The Lab's settings, its prompts, and the runs that its page shows.
OrderedJson describe_lab(const Scene& scene);
void read_lab(const Fields& fields, Scene& scene);
/// Whether it has a page, a setting or a run that format version 1 lacks.
bool needs_version_2(const LabView& view);

}  // namespace llmx
