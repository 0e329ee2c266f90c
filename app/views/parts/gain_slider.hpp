#pragma once

#include "app/state/actions.hpp"
#include "app/widgets/widgets.hpp"

namespace llmx {

/// From 0 to 2, with a tick and a slight pull at 1.
void draw_gain_slider(Canvas& canvas, const std::string& id, const Rect& rect, const std::vector<HeadId>& heads,
                      const AppState& state, float knob = 7);

}  // namespace llmx
