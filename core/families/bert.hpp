#pragma once

#include "core/families/family.hpp"

namespace llmx::bert {

Config read_config(const Fields& config);
Config read_roberta_config(const Fields& config);
/// For both of those.
TensorLocator locator(Config& config, const TensorIndex& tensors);

Config read_distilled_config(const Fields& config);
TensorLocator distilled_locator(Config& config, const TensorIndex& tensors);

}  // namespace llmx::bert
