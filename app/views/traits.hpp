#pragma once

#include <string_view>
#include <vector>
#include "core/model/config.hpp"

namespace llmx {

/// What sets a layer apart from GPT-2's, most particular first. A lesson entry "key@trait" stands in for "key" where
/// the layer has that trait. docs/lesson-text.md lists them.
std::vector<std::string_view> traits_of(const Config& config, int layer);

}  // namespace llmx
