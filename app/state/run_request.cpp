#include "app/state/run_request.hpp"

#include <algorithm>

namespace llmx {
namespace {

/// The layer that a step shows when `layer` is chosen.
int layer_for(const Config& config, const Scene& scene, int layer) {
  if (!config.has_encoder() || scene.shows_lab() || scene.shows_map() || scene.view.enlarged) return layer;
  const int step = scene.moment.step;
  // The first steps follow the user's text, unless a number is being traced back into the decoder.
  if (is_about_words(step) && !config.in_encoder(layer))
    return scene.view.inspected.empty() || config.in_encoder(scene.view.inspected.back().matrix.layer)
               ? 0
               : config.encoder_layers;
  if (suits_step(config, step, layer)) return layer;
  return config.in_encoder(layer) ? config.depth() - 1 : layer + 1;
}

}  // namespace

bool suits_step(const Config& config, int step, int layer) {
  if (step == kFirstStep || step == kLastStep) return !config.in_encoder(layer);
  if (step == kFeedForwardStep || step == kResidualStep) return config.has_feed_forward(layer);
  return step != kPositionStep || !config.is_cross(layer);
}

RunRequest request_for(const ModelPtr& model, const Scene& scene) {
  const Config& config = model->config();
  const HeadId chosen{std::clamp(scene.inputs.layer, 0, config.depth() - 1),
                      std::clamp(scene.inputs.head, 0, config.heads - 1), scene.inputs.stack};
  RunRequest request{model, scene.inputs.input, scene.inputs.interventions,
                     layer_for(config, scene, std::min(config.layer_of(chosen), config.depth() - 1)), chosen.index};
  for (const auto& [head, gain] : scene.inputs.interventions.gains()) {
    if (!config.grid().has(head) || gain != std::clamp(gain, kMinGain, kMaxGain))
      request.interventions.set_gain(head, 1);
  }
  std::erase_if(request.interventions.edits, [&](const Edit& edit) {
    return !edit.fits(config) || std::abs(edit.scale) > edit.largest_scale() || std::isnan(edit.scale);
  });
  request.wants_flow = scene.shows_map() || scene.stop();
  if (request.wants_flow) request.flow_token = scene.inputs.token;
  if (!config.output_is_square()) request.interventions.switches.output_projection = true;
  return request;
}

Input example_input(const Model& model, const Example& example, bool bos, TextOrigin origin) {
  Input input{example.text, std::nullopt, bos, origin};
  if (!model.config().has_encoder() || !model.vocabulary.tokenizer) return input;
  input.decoder_ids = model.vocabulary.encode(example.written, false, false);
  input.decoder_ids.insert(input.decoder_ids.begin(), model.config().decoder_start);
  return input;
}

}  // namespace llmx
