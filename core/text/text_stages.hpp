#pragma once

#include <functional>
#include "core/base/json.hpp"

namespace llmx {

using Pieces = std::vector<std::string>;

/// Rewrites or splits a piece of text: a normaliser or a pre-tokenizer of tokenizer.json. It is told whether the piece
/// opens the whole text.
using TextStage = std::function<Pieces(const std::string& text, bool is_first)>;

/// From a token's spelling to the bytes that it stands for. A token that starts a word starts with a space.
using Decoder = std::function<std::string(std::string spelling)>;

// Each refuses, by name, a component that is not implemented.
std::vector<TextStage> read_normalizers(const Fields& normalizer);
std::vector<TextStage> read_pre_tokenizers(const Fields& pre_tokenizer);
Decoder read_decoder(const Fields& decoder);

Pieces apply_stages(const std::vector<TextStage>& stages, std::string text, bool is_first);

// What the components share.
std::vector<TextStage> read_sequence(const Fields& sequence, const char* key,
                                     std::vector<TextStage> (*read)(const Fields&));
class Regex;
Regex read_pattern(const Fields& component);
std::string replaced(const std::string& text, const Regex& pattern, const std::string& content);
[[noreturn]] void refuse_component(const Fields& component, std::string_view what);

}  // namespace llmx
