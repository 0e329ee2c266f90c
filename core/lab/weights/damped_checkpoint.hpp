#pragma once

#include "core/families/open_model.hpp"
#include "core/model/interventions.hpp"

namespace llmx {

/// Writes the model with each head's band of W^O multiplied by its gain, in the format that it came in. Every tensor
/// becomes float32, so that nothing is rounded. The folder must be new or empty, and appears whole or not at all.
void save_damped(const Model& model, const Interventions& interventions, const fs::path& folder, const HubSettings& hub,
                 const Compute& compute);

}  // namespace llmx
