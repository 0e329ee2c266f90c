#pragma once

#include "core/base/json.hpp"
#include "core/families/model.hpp"
#include "core/families/model_files.hpp"

namespace llmx {

/// A checkpoint's tokenizer and special tokens. `generation` is generation_config.json, or an empty object. Without
/// `needs_tokenizer`, one that is missing or not implemented is left out.
Vocabulary read_vocabulary(ModelFiles& files, const Fields& config, const Fields& generation, bool needs_tokenizer);

/// One id, or a list of them, without those that the model's vocabulary lacks.
std::vector<TokenId> token_ids_in(const Fields& fields, const char* key, const Fields& config);

}  // namespace llmx
