#include "app/widgets/widgets.hpp"

namespace llmx {
namespace {

constexpr float kIconWidth = 15;

}  // namespace

void set_tooltip(Control& control, std::string markup) {
  if (!markup.empty()) control.tooltip = [markup = std::move(markup)](Vec2) { return markup; };
}

Control& add_click(Canvas& canvas, const std::string& id, const Rect& rect, Action action, std::string tooltip) {
  Control& control = canvas.control(id, rect);
  if (action) {
    control.on_click = [action = std::move(action)](const Pointer&) { return action; };
    control.highlight = kCorner;
  }
  set_tooltip(control, std::move(tooltip));
  return control;
}

float button_width(Canvas& canvas, const Button& button) {
  if (button.label.empty()) return canvas.button_height();
  const float padding = button.look == Button::Look::plain ? 12 : 20;
  return std::ceil(canvas.width(button.label, {button.size}) + (button.icon == Icon::none ? 0 : kIconWidth) + padding);
}

Control& draw_button(Canvas& canvas, const std::string& id, const Rect& rect, const Button& button) {
  const Theme& theme = canvas.theme;
  const Color hue = button.color.a > 0 ? button.color : theme.accent;
  Color ink = button.action || button.menu ? theme.ink : theme.disabled;
  const float corner =
      rect.h >= 36 && button.size >= kLargeText ? rect.h / 2 : kCorner;  // a screen's main buttons are round
  switch (button.look) {
    case Button::Look::outlined: canvas.box(id, rect, {theme.panel, theme.border, corner}); break;
    case Button::Look::plain:
      if (ink == theme.ink) ink = button.color.a > 0 ? hue : theme.muted;
      break;
    case Button::Look::filled:
      canvas.box(id, rect, {hue, {}, corner});
      ink = theme.panel;
      break;
    case Button::Look::chosen:
      canvas.box(id, rect, {theme.wash(hue), hue, corner});
      ink = hue;
      break;
  }
  Vec2 icon_at = rect.centre();
  if (!button.label.empty()) {
    const float icon_room = button.icon == Icon::none ? 0 : kIconWidth;
    const Rect label = canvas.text(id + "/label", {rect.mid_x() - icon_room / 2, rect.mid_y()}, button.label,
                                   {.size = button.size,
                                    .color = ink,
                                    .align = Align::centre,
                                    .max_width = rect.w - icon_room - 4,
                                    .travels = true,
                                    .may_be_shortened = button.may_be_shortened,
                                    .role = Role::button});
    icon_at.x = label.right() + 10;
  }
  draw_icon(canvas, id + "/icon", button.icon, icon_at, ink);
  Control& control = add_click(canvas, id, rect, button.action, button.tooltip);
  control.menu = button.menu;
  control.name = button.name.empty() ? (button.label.empty() ? button.tooltip : button.label) : button.name;
  control.is_chosen = button.look == Button::Look::chosen;
  control.is_disabled = !button.menu && !button.action;
  if (button.menu || button.action) control.highlight = corner;
  return control;
}

void take_button(Canvas& canvas, const std::string& id, Rect& row, Align side, const Button& button) {
  const float width = button_width(canvas, button);
  const Rect slot = side == Align::left ? row.take_left(width, 5) : row.take_right(width, 5);
  draw_button(canvas, id, slot.at_most(width, canvas.button_height()), button);
}

void draw_slider(Canvas& canvas, const std::string& id, const Rect& rect, const Slider& slider) {
  const Theme& theme = canvas.theme;
  Color hue = slider.color.a > 0 ? slider.color : theme.accent;
  if (!slider.on_move) hue = theme.disabled;
  const float thickness = slider.knob < 5 ? 2 : 4;
  const Rect track = rect.inset(slider.knob, 0).at_most(INFINITY, thickness);
  const Vec2 knob{track.x + track.w * std::clamp(slider.position, 0.0F, 1.0F), track.mid_y()};
  canvas.box(id + "/track", track, {theme.border, {}, thickness / 2});
  canvas.box(id + "/filled", Rect::between(track.x, track.y, knob.x, track.bottom()), {hue, {}, thickness / 2});
  for (std::size_t i = 0; i < slider.ticks.size(); ++i) {
    const Vec2 at{track.x + track.w * slider.ticks[i], track.mid_y()};
    canvas.box(fmt::format("{}/tick{}", id, i), Rect::around(at, 1, thickness + 7), {theme.disabled});
  }
  if (slider.knob < 5) {
    canvas.dot(id + "/knob", knob, slider.knob, hue);
  } else {
    canvas.dot(id + "/knob", knob, slider.knob, theme.panel, hue, 2);
  }

  Control& control = canvas.control(id, rect);
  std::tie(control.name, control.value, control.position) = std::tie(slider.name, slider.value, slider.position);
  control.is_disabled = !slider.on_move;
  set_tooltip(control, slider.tooltip);
  if (!slider.on_move) return;
  control.on_drag = [track, move = slider.on_move](const Pointer& pointer) {
    return move(ramp(pointer.at.x, track.x, track.right()));
  };
  control.on_nudge = slider.on_nudge;
  control.on_release = slider.on_release;
}

void draw_bar(Canvas& canvas, const std::string& id, const Rect& rect, float value, std::optional<float> before,
              const Color& color) {
  const auto length = [&](float share) { return Rect{rect.x, rect.y, rect.w * std::clamp(share, 0.0F, 1.0F), rect.h}; };
  canvas.box(id + "/track", rect, {canvas.theme.backdrop, {}, 3});
  canvas.box(id + "/bar", length(value), {color, {}, 3});
  if (before && std::abs(*before - value) * rect.w >= 0.5F)
    canvas.box(id + "/before", length(*before).inset(0, -1), {{}, canvas.theme.ink, 0, 1, true});
}

Rect draw_panel(Canvas& canvas, const std::string& id, const Rect& rect, Vec2 margins) {
  const Theme& theme = canvas.theme;
  Rect outside = rect.inset(-kGap);
  const std::array gutters = {outside.take_top(kGap), outside.take_bottom(kGap), outside.take_left(kGap),
                              outside.take_right(kGap)};
  const Rect centres = rect.inset(kCardCorner);
  for (int i = 0; i < 4; ++i) {
    const Vec2 side{i % 2 == 0 ? 0.0F : 1.0F, i < 2 ? 0.0F : 1.0F};
    const Vec2 centre{centres.x + side.x * centres.w, centres.y + side.y * centres.h};
    canvas.box(fmt::format("{}/gutter{}", id, i), gutters.at(i), {theme.backdrop});
    canvas.box(fmt::format("{}/corner{}", id, i),
               {centre.x + (side.x - 1) * kCardCorner, centre.y + (side.y - 1) * kCardCorner, kCardCorner, kCardCorner},
               {theme.backdrop});
    canvas.dot(fmt::format("{}/rounding{}", id, i), centre, kCardCorner, theme.panel);
  }
  canvas.box(id, rect, {{}, theme.border, kCardCorner});
  canvas.drawing.panels.push_back(rect);
  return rect.inset(margins.x, margins.y);
}

}  // namespace llmx
