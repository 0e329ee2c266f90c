#pragma once

#include "core/families/family.hpp"

namespace llmx::t5 {

Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);

}  // namespace llmx::t5
