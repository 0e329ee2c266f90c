#pragma once

#include "app/drawing/canvas.hpp"
#include "core/model/config.hpp"

namespace llmx {

constexpr float kBlockMapHeight = 268;

/// The whole model as boxes, top to bottom, with one step lit.
void draw_block_map(Canvas& canvas, Rect area, int step, const Config& config, int layer);

}  // namespace llmx
