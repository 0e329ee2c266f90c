#pragma once

#include "core/families/model.hpp"

namespace llmx::sandbox {

/// In a vocabulary that has it, it ends what the model writes.
constexpr const char* kEndMarker = "<end>";

/// From a tokenizer.json that one of the others has made.
Vocabulary vocabulary_from(Json description);

/// Byte-level BPE in which each word of the language is one token, whatever its case.
Vocabulary make_vocabulary();
/// These words, in this order, and then "???" for any other. Those in angle brackets are markers.
Vocabulary vocabulary_of_words(const std::vector<std::string>& words);
/// Byte-level BPE with the commonest pieces of these texts. It can spell anything.
Vocabulary learn_vocabulary(std::span<const std::string> texts);

int vocabulary_size(const Vocabulary& vocabulary);

/// For each token, whether it is a word, or a piece of one, that a sandbox never saw.
std::vector<bool> mark_unknown(const Model& model, std::span<const TokenId> ids);

}  // namespace llmx::sandbox
