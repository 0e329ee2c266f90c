#pragma once

#include <vector>

#include <algorithm>
#include "core/model/config.hpp"

namespace llmx {

/// The order in which Play sends the text through the model, on a clock from 0 to 1.
class PlayOrder {
 public:
  /// One step of the lesson in one layer.
  struct Phase {
    int layer = 0, step = 0;
    float start = 0, end = 1;

    float progress(float time) const { return std::clamp((time - start) / (end - start), 0.0F, 1.0F); }
  };

  explicit PlayOrder(const Config& config);

  const std::vector<Phase>& phases() const { return phases_; }
  std::size_t index_at(float time) const;
  /// How far that step has come. One that the layer lacks goes with the phase before it.
  float progress(int layer, int step, float time) const;

 private:
  std::vector<Phase> phases_;
};

}  // namespace llmx
