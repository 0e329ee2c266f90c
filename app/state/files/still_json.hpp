#pragma once

#include "app/state/deck.hpp"
#include "core/io/descriptions.hpp"

namespace llmx {

/// Scenes and cues as JSON. `folder` is that of the file: a model's folder inside it is written relative to it, so that
/// the two can move together.

OrderedJson describe_still(const Still& still, const fs::path& folder);
Still read_still(const Fields& fields, const fs::path& folder);

OrderedJson describe_cue(const Cue& cue);
Cue read_cue(const Fields& fields);

std::string portable_source(const std::string& source, const fs::path& folder);
std::string resolve_source(const std::string& source, const fs::path& folder);

}  // namespace llmx
