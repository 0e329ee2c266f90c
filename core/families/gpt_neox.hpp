#pragma once

#include "core/families/family.hpp"

/// GPT-NeoX and Pythia: attention and the feed-forward layer run side by side, and only part of each head is turned.
namespace llmx::gpt_neox {

Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);

}  // namespace llmx::gpt_neox
