#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx {

/// A vector as bars above and below a line; a long one by its peaks.
void draw_profile(Stage& stage, const std::string& id, const Rect& rect, const Grid& row, const ColorScale& scale,
                  float grown = 1);

/// A row of a ranking: a name, a bar and a figure.
struct RankedBar {
  std::string name, figure;
  float value = 0;  // 0 to 1
  std::optional<float> before = {};
  Action action = {};
};

/// As many of `bars` as fit under the heading.
void draw_ranking(Stage& stage, const std::string& id, Rect area, const std::string& heading,
                  const std::vector<RankedBar>& bars, float grown = 1);

void draw_waiting(Stage& stage, const Rect& area);

}  // namespace llmx
