#pragma once

namespace llmx {

/// A token's place in the vocabulary.
using TokenId = int;

}  // namespace llmx
