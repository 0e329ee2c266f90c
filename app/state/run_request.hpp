#pragma once

#include "app/state/examples.hpp"
#include "app/state/scene.hpp"

namespace llmx {

/// Whether a step of the lesson can be about that layer. In an encoder-decoder, only the decoder predicts, and only
/// every second of its layers has a feed-forward part.
bool suits_step(const Config& config, int step, int layer);
/// What the scene asks of the model. Whatever that does not have is clamped or left out.
RunRequest request_for(const ModelPtr& model, const Scene& scene);
Input example_input(const Model& model, const Example& example, bool bos, TextOrigin origin);

}  // namespace llmx
