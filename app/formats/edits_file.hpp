#pragma once

#include "app/state/lesson.hpp"
#include "core/base/json.hpp"
#include "core/model/interventions.hpp"

namespace llmx {

constexpr const char* kEditsFormat = "llm-explorer-edits";

/// Gains and edits, as steer and fit write them. `model` only tells a reader what they were made for.
OrderedJson describe_edits_file(const Interventions& interventions, const std::string& model);
Interventions read_edits_file(const Fields& file);
/// From such a file, or from a scene.
Interventions read_edits_or_scene(const std::string& path, const std::string& encoding, const Lesson& lesson);

/// Their gains take the place of any that those sites had, and their steering that of any other.
void add_edits(Interventions& interventions, const Interventions& more);

}  // namespace llmx
