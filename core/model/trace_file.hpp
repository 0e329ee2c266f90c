#pragma once

#include "core/base/file.hpp"
#include "core/model/pass.hpp"

namespace llmx {

/// Runs the model and streams its activations to a safetensors file, under TransformerLens's names.
/// `only` holds shell-style patterns for the names to keep; empty keeps all. Gives the names written.
std::vector<std::string> write_trace(const fs::path& path, const Transformer& model, const Prompt& prompt,
                                     const Interventions& interventions, const std::vector<std::string>& only,
                                     const Compute& compute);

}  // namespace llmx
