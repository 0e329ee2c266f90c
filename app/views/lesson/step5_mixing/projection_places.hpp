#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx::step5 {

constexpr float kTokenRoom = 64;

/// Concat × W^O = output. W^O is what this is about, so it is drawn larger than the other two.
struct ProjectionPlaces {
  /// The captions go below `area`.
  ProjectionPlaces(const Stage& stage, Rect area);

  Rect concat, weights, controls, output;
  std::array<float, 3> caption_widths{};
};

}  // namespace llmx::step5
