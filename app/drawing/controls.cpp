#include "app/drawing/controls.hpp"

#include <ranges>

namespace llmx {

bool is_button(const Control& control) { return control.menu || (control.on_click && control.highlight); }

const Control* control_at(const Drawing& drawing, Vec2 point) {
  for (const Control& control : std::views::reverse(drawing.controls)) {
    if (control.rect.contains(point)) return &control;
  }
  return nullptr;
}

const Control* control_near(const Drawing& drawing, Vec2 point) {
  const auto is_target = [](const Control& control) { return is_button(control) || control.position; };
  const Control* found = control_at(drawing, point);
  if (found != nullptr && (is_target(*found) || found->is_disabled || found->on_drag || found->cells.x > 0))
    return found;
  float nearest = INFINITY;
  for (const Control& control : drawing.controls) {
    const Rect& rect = control.rect;
    const Rect reach = Rect::around(rect.centre(), std::max(rect.w, kTouchSize), std::max(rect.h, kTouchSize));
    if (rect.empty() || !is_target(control) || !reach.contains(point)) continue;
    const float distance = std::hypot(point.x - std::clamp(point.x, rect.x, rect.right()),
                                      point.y - std::clamp(point.y, rect.y, rect.bottom()));
    // One that holds the point has been covered.
    if (distance > 0 && distance < nearest) std::tie(found, nearest) = std::pair(&control, distance);
  }
  return found;
}

Action slide_at(const Drawing& drawing, Vec2 point, Vec2 moved) {
  for (const Control& control : std::views::reverse(drawing.controls)) {
    if (!control.on_slide || !control.rect.contains(point)) continue;
    if (Action action = control.on_slide(moved)) return action;
  }
  return {};
}

std::vector<const Control*> focus_order(const Drawing& drawing) {
  std::vector<const Control*> stops;
  for (const Control& control : drawing.controls) {
    const bool is_there = !control.rect.empty() || (control.reveal && !control.whole.empty());
    const bool takes_keys = is_button(control) || control.on_nudge || control.cells.x > 0 || !control.term.empty();
    const bool goes_on_a_term = !control.term.empty() && !stops.empty() && stops.back()->term == control.term;
    if (is_there && takes_keys && !goes_on_a_term) stops.push_back(&control);
  }
  return stops;
}

}  // namespace llmx
