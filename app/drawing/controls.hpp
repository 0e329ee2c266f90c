#pragma once

#include "app/drawing/drawing.hpp"

/// Which of a drawing's controls a mouse, a finger and the keyboard reach.
namespace llmx {

bool is_button(const Control& control);

/// The topmost, or null.
const Control* control_at(const Drawing& drawing, Vec2 point);
/// The same for a finger, for which every button and slider is at least kTouchSize wide and high.
const Control* control_near(const Drawing& drawing, Vec2 point);
/// What the topmost area under `point` that can follow a finger's move does. No action, if none can.
Action slide_at(const Drawing& drawing, Vec2 point, Vec2 moved);

/// In the order in which Tab visits them.
std::vector<const Control*> focus_order(const Drawing& drawing);

}  // namespace llmx
