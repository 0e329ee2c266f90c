#pragma once

#include "core/families/family.hpp"

namespace llmx::llama {

/// Llama, Qwen2 and Qwen3.
Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);

}  // namespace llmx::llama
