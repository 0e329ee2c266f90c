#pragma once

#include "app/state/model_bundle.hpp"
#include "core/base/json.hpp"

namespace llmx {

/// Sandbox models and comparisons, with their numbers as base64. Pretrained models are left out.
OrderedJson describe_bundle(const ModelBundle& bundle, const fs::path& folder);
ModelBundle read_bundle(const Fields& fields, const fs::path& folder);

}  // namespace llmx
