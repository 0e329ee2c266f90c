#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/io/json.hpp"

namespace llmx {

/// Rewrites or splits pieces of text: a normaliser or a pre-tokenizer of tokenizer.json.
using TextStage = std::function<std::vector<std::string>(const std::string&)>;

// Each refuses, by name, a component that is not implemented.
std::vector<TextStage> read_normalizers(const Fields& normalizer);
std::vector<TextStage> read_pre_tokenizers(const Fields& pre_tokenizer);

std::vector<std::string> apply_stages(const std::vector<TextStage>& stages, std::string text);

[[noreturn]] void refuse_component(const Fields& component, std::string_view what);

}  // namespace llmx
