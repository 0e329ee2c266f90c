#include "app/views/map/play_order.hpp"

#include "app/state/moment.hpp"

namespace llmx {

PlayOrder::PlayOrder(const Config& config) {
  // The first layer shows what a layer does. All the others together take twice as long.
  const float later = std::min(1.0F, 2.0F / std::max(1, config.depth() - 1));
  float clock = 0;
  const auto add = [&](int layer, int step, float length) {
    phases_.push_back({layer, step, clock, clock + length});
    clock += length;
  };
  for (int layer = 0; layer < config.depth(); ++layer) {
    if (layer == config.first_layer_with(layer)) {
      for (const int step : {kTokensStep, kEmbeddingStep, kPositionStep}) add(layer, step, layer == 0 ? 0.8F : 0.3F);
    }
    const int last = config.has_feed_forward(layer) ? kResidualStep : kMixingStep;
    for (int step = kAttentionStep; step <= last; ++step) add(layer, step, layer == 0 ? 1 : later);
  }
  add(config.depth() - 1, kPredictionStep, 1);
  for (Phase& phase : phases_) {
    phase.start /= clock;
    phase.end /= clock;
  }
}

std::size_t PlayOrder::index_at(float time) const {
  return std::min<std::size_t>(std::ranges::upper_bound(phases_, time, {}, &Phase::end) - phases_.begin(),
                               phases_.size() - 1);
}

float PlayOrder::progress(int layer, int step, float time) const {
  if (time >= 1) return 1;
  const auto after = std::ranges::upper_bound(phases_, std::pair(layer, step), {},
                                              [](const Phase& phase) { return std::pair(phase.layer, phase.step); });
  return after == phases_.begin() ? 1 : std::prev(after)->progress(time);
}

}  // namespace llmx
