#pragma once

#include "app/state/luggage.hpp"
#include "core/io/json.hpp"

namespace llmx {

/// Sandbox models and comparisons, with their numbers as base64. Pretrained models are left out.
OrderedJson describe_luggage(const Luggage& luggage, const fs::path& folder);
Luggage read_luggage(const Fields& fields, const fs::path& folder);

}  // namespace llmx
