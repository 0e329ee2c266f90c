#include "core/model/trace.hpp"

#include "core/base/system.hpp"
#include "core/model/forward.hpp"

namespace llmx {
namespace {

std::size_t layer_bytes(const Config& config, Index tokens) {
  const Index per_token = Index{7} * config.d_model + Index{4} * config.concat_width() +
                          Index{config.experts() > 0 ? 4 : 2} * config.d_ff + config.heads * tokens;
  return sizeof(float) * tokens * per_token;
}

}  // namespace

LayerRecorder::LayerRecorder(const Config& config, Index sequences)
    : layers(config.depth()), heads_(config.heads), sequences_(sequences) {}

void LayerRecorder::on_activation(int layer, Hook hook, const Matrix& values) {
  if (hook == Hook::q) layers[layer].patterns.resize(sequences_ * heads_);
  layers[layer].activations.at(static_cast<std::size_t>(hook)) = values;
}

void LayerRecorder::on_pattern(int layer, int head, Index sequence, const Matrix& pattern) {
  layers[layer].patterns[sequence * heads_ + head] = pattern;
}

Trace make_trace(const Transformer& model, const TraceRequest& request, const Compute& compute, const Trace* previous) {
  const Config& config = model.config;
  request.interventions.check(config);
  check_input(config, request.prompt);
  const auto longest = static_cast<Index>(std::max(request.prompt.ids.size(), request.prompt.source.size()));
  require_memory(static_cast<double>(layer_bytes(config, longest)), "One layer's attention on this text");
  const bool keep_all = layer_bytes(config, longest) * config.depth() <= request.byte_limit;
  const bool resumes = previous != nullptr && previous->prompt == request.prompt;
  int shared_layers = resumes ? previous->interventions.first_difference(request.interventions, config) : 0;
  // What a decoder writes changes nothing in its encoder.
  if (!resumes && previous != nullptr && previous->prompt.source == request.prompt.source)
    shared_layers =
        std::min(config.encoder_layers, previous->interventions.first_difference(request.interventions, config));

  const Batch batch(request.prompt);
  Observer keep_nothing;
  LayerRecorder recorder(config, 1);
  Trace trace{request.prompt, request.interventions};
  for (int layer = 0; layer < config.depth(); ++layer) {
    const bool keep = keep_all || layer == request.focus_layer;
    if (config.has_encoder() && layer == config.encoder_layers)
      trace.memory = share(encoder_memory(model, *trace.outputs.back()));
    if (layer < shared_layers && (!keep || previous->layers[layer])) {
      trace.inputs.push_back(previous->inputs[layer]);
      trace.outputs.push_back(previous->outputs[layer]);
      trace.layers.push_back(keep ? previous->layers[layer] : nullptr);
      continue;
    }
    const Pass pass{model,   batch,   request.interventions, keep ? recorder : keep_nothing,
                    compute, nullptr, trace.memory.get()};
    trace.inputs.push_back(layer == config.first_layer_with(layer) ? share(embed(pass, layer)) : trace.outputs.back());
    trace.outputs.push_back(share(run_block(pass, layer, *trace.inputs.back())));
    trace.layers.push_back(keep ? share(std::move(recorder.layers[layer])) : nullptr);
  }
  if (!config.predicts()) return trace;
  trace.logits =
      shared_layers == config.depth()
          ? previous->logits
          : logits_of(model, trace.outputs.back()->row(output_row(config, request.prompt.ids)), compute.pool);
  return trace;
}

}  // namespace llmx
