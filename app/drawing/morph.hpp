#pragma once

#include "app/drawing/drawing.hpp"

namespace llmx {

/// The picture `t` of the way from one drawing to the next. An element that is in both moves; one with a Link moves
/// out of or into the element that it names; the rest fade. At 0 it looks like `from`, and at 1 like `to`.
Drawing morph(const Drawing& from, Drawing to, float t);

}  // namespace llmx
