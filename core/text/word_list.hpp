#pragma once

#include "core/base/json.hpp"

namespace llmx {

/// The tokenizer.json that an older BERT checkpoint's vocab.txt stands for. `options` is its tokenizer_config.json.
Json describe_word_list(std::string_view lines, const Fields& options);

}  // namespace llmx
