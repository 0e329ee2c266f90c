#pragma once

#include "core/families/checkpoint.hpp"
#include "core/io/json.hpp"

namespace llmx::gpt2 {

Config read_config(const Fields& config);
TensorLocator locator(const TensorIndex& tensors);

}  // namespace llmx::gpt2
