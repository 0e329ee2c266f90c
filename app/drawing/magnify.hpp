#pragma once

#include "app/drawing/drawing.hpp"

namespace llmx {

/// The drawing with every point p at p · factor + shift. Its controls work there as they did.
Drawing magnified(Drawing drawing, float factor, Vec2 shift);

/// Only what lies in `window`, moved so that the window's corner is at the origin. It has no controls.
Drawing cropped(const Drawing& drawing, const Rect& window);

}  // namespace llmx
