#pragma once

#include "app/drawing/drawing.hpp"

namespace llmx {

/// The drawing with every point p at p · factor + shift. Its controls work there as they did.
Drawing magnified(Drawing drawing, float factor, Vec2 shift);

/// With nothing seen or reached outside `clip`.
Drawing clipped_to(Drawing drawing, const Rect& clip);

/// Only what lies in `window`, moved so that the window's corner is at the origin. It has no controls.
Drawing cropped(const Drawing& drawing, const Rect& window);

/// The picture `t` of the way from one drawing to the next. An element that is in both moves; one with a Link moves
/// out of or into the element that it names; the rest fade. At 0 it looks like `from`, and at 1 like `to`.
Drawing morph(const Drawing& from, Drawing to, float t);

}  // namespace llmx
