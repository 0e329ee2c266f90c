#include "core/model/trace.hpp"

#include "core/model/forward.hpp"

namespace llmx {
namespace {

std::size_t layer_bytes(const Config& config, Index tokens) {
  const Index per_token =
      Index{7} * config.d_model + Index{4} * config.concat_width() + Index{2} * config.d_ff + config.heads * tokens;
  return sizeof(float) * tokens * per_token;
}

}  // namespace

LayerRecorder::LayerRecorder(const Config& config, Index sequences)
    : layers(config.layers), heads_(config.heads), sequences_(sequences) {}

void LayerRecorder::on_activation(int layer, Hook hook, const Matrix& values) {
  if (hook == Hook::q) layers[layer].patterns.resize(sequences_ * heads_);
  layers[layer].activations.at(static_cast<std::size_t>(hook)) = values;
}

void LayerRecorder::on_pattern(const HeadId& head, Index sequence, const Matrix& pattern) {
  layers[head.layer].patterns[sequence * heads_ + head.index] = pattern;
}

Trace make_trace(const Transformer& model, const TraceRequest& request, const Compute& compute, const Trace* previous) {
  const Config& config = model.config;
  request.interventions.check(config);
  const Batch batch(request.ids);
  Observer keep_nothing;
  LayerRecorder recorder(config, 1);
  const Pass quiet{model, batch, request.interventions, keep_nothing, compute};
  const Pass recorded{model, batch, request.interventions, recorder, compute};

  const bool resumes = previous != nullptr && previous->ids == request.ids;
  const int shared_layers =
      resumes ? previous->interventions.first_difference(request.interventions, config.layers) : 0;
  const bool keep_all = layer_bytes(config, std::ssize(request.ids)) * config.layers <= request.byte_limit;

  Trace trace{request.ids, request.interventions, {}, {}, {}};
  trace.streams.push_back(shared_layers > 0 ? previous->streams[0] : std::make_shared<const Matrix>(embed(quiet)));
  for (int layer = 0; layer < config.layers; ++layer) {
    const bool keep = keep_all || layer == request.focus_layer;
    if (layer < shared_layers && (!keep || previous->layers[layer])) {
      trace.streams.push_back(previous->streams[layer + 1]);
      trace.layers.push_back(keep ? previous->layers[layer] : nullptr);
      continue;
    }
    Matrix output = run_block(keep ? recorded : quiet, layer, *trace.streams.back());
    trace.streams.push_back(std::make_shared<const Matrix>(std::move(output)));
    trace.layers.push_back(keep ? std::make_shared<const LayerTrace>(std::move(recorder.layers[layer])) : nullptr);
  }
  trace.next_logits = shared_layers == config.layers
                          ? previous->next_logits
                          : logits_of(model, trace.streams.back()->bottomRows(1), compute.pool);
  return trace;
}

}  // namespace llmx
