#include "core/model/flow.hpp"

#include "core/model/attention.hpp"
#include "core/model/forward.hpp"

namespace llmx {
namespace {

/// Keeps one row of all that it is shown.
class RowRecorder : public Observer {
 public:
  explicit RowRecorder(LayerFlow& flow) : flow_(flow) {}

  // The keys and values of cross-attention have other tokens, which may be fewer.
  void on_activation(int /*layer*/, Hook hook, const Matrix& values) override {
    if (values.size() > 0)
      flow_.rows.at(static_cast<std::size_t>(hook)) = values.row(std::min(flow_.row, values.rows() - 1));
  }
  void on_pattern(int /*layer*/, int head, Index /*sequence*/, const Matrix& pattern) override {
    flow_.attention.row(head) = pattern.row(flow_.row);
  }

 private:
  LayerFlow& flow_;
};

}  // namespace

LayerFlow measure_layer(const Transformer& model, const Trace& trace, int layer, Index row, const Compute& compute) {
  const Config& config = model.config;
  LayerFlow flow{.output = trace.outputs[layer], .row = row};
  flow.attention.resize(config.heads, (config.is_cross(layer) ? trace.memory : trace.inputs[layer])->rows());
  RowRecorder recorder(flow);
  if (const auto& kept = trace.layers[layer]) {
    for (std::size_t hook = 0; hook < kHookCount; ++hook)
      recorder.on_activation(layer, static_cast<Hook>(hook), kept->activations.at(hook));
    for (int head = 0; head < config.heads; ++head) recorder.on_pattern(layer, head, 0, kept->patterns[head]);
  } else {
    const Batch batch(trace.prompt);
    run_block({model, batch, trace.interventions, recorder, compute, nullptr, trace.memory.get()}, layer,
              *trace.inputs[layer]);
  }

  flow.heads.resize(config.heads, config.d_model);
  const Matrix z = flow[Hook::z];
  compute.pool.for_each(config.heads, [&](Index head) {
    flow.heads.row(head) =
        head_contribution(model, trace.interventions, config.head(layer, static_cast<int>(head)), z, compute.pool);
  });
  return flow;
}

Flow measure_flow(const Transformer& model, const Trace& trace, std::span<const Index> rows,
                  std::span<const Flow* const> earlier, const Compute& compute) {
  Flow flow;
  for (int layer = 0; layer < model.config.depth(); ++layer) {
    const auto known = std::ranges::find_if(earlier, [&](const Flow* other) {
      return layer < std::ssize(*other) && (*other)[layer]->row == rows[layer] &&
             (*other)[layer]->output.lock() == trace.outputs[layer];
    });
    flow.push_back(known != earlier.end() ? (**known)[layer]
                                          : share(measure_layer(model, trace, layer, rows[layer], compute)));
  }
  return flow;
}

Flow measure_output_flow(const Transformer& model, const Trace& trace, const Compute& compute) {
  std::vector<Index> rows(model.config.depth(), output_row(model.config, trace.prompt.ids));
  std::fill_n(rows.begin(), model.config.encoder_layers, 0);
  return measure_flow(model, trace, rows, {}, compute);
}

float relative_change(const MatrixView& now, const MatrixView& before) {
  const float difference = (now - before).norm();
  return difference == 0 ? 0 : difference / std::max(before.norm(), 1e-20F);
}

}  // namespace llmx
