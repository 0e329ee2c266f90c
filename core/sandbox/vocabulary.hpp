#pragma once

#include "core/families/model.hpp"

namespace llmx::sandbox {

/// A tokenizer.json: byte-level BPE in which each word of the language is one token, whatever its case.
nlohmann::json describe_tokenizer();

Vocabulary make_vocabulary();

/// For each token, whether it is a piece of a word that training never saw.
std::vector<bool> mark_unknown(const Vocabulary& vocabulary, std::span<const TokenId> ids);

}  // namespace llmx::sandbox
