#pragma once

#include "core/families/family.hpp"

namespace llmx::gpt2 {

Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);

}  // namespace llmx::gpt2
