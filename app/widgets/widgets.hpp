#pragma once

#include "app/drawing/canvas.hpp"

/// Buttons, sliders and bars, as shapes plus a control.
namespace llmx {

enum class Icon : std::uint8_t {
  none,
  play,
  pause,
  previous,
  next,
  undo,
  redo,
  down,
  up,
  left,
  right,
  close,
  enlarge,
  locked,
  unlocked,
  plus,
  minus,
  tick
};

void draw_icon(Canvas& canvas, const std::string& id, Icon icon, Vec2 centre, const Color& color);

struct Button {
  enum class Look : std::uint8_t { outlined, plain, filled, chosen };

  std::string label = {};
  Icon icon = Icon::none;  // after the label
  /// With neither an action nor a menu, the button is disabled.
  Action action = {};
  std::function<Menu()> menu = {};
  std::string tooltip = {};
  Look look = Look::outlined;
  float size = kNoteText;
  Color color = {};  // the theme's accent, if none
  bool may_be_shortened = false;
  std::string name = {};  // as it is read aloud, where the label needs the picture around it

  Button styled(Look other, float text_size = kNoteText, Color hue = {}) && {
    std::tie(look, size, color) = std::tie(other, text_size, hue);
    return std::move(*this);
  }
  Button named(std::string spoken) && {
    name = std::move(spoken);
    return std::move(*this);
  }
  Button opening(std::function<Menu()> items) && {
    menu = std::move(items);
    return std::move(*this);
  }
};

/// Shows what is chosen, which may be the user's own text.
inline Button dropdown(std::string chosen, std::function<Menu()> menu, float size = kNoteText,
                       std::string tooltip = {}) {
  return {
      std::move(chosen), Icon::down, {}, std::move(menu), std::move(tooltip), Button::Look::outlined, size, {}, true};
}
float button_width(Canvas& canvas, const Button& button);
Control& draw_button(Canvas& canvas, const std::string& id, const Rect& rect, const Button& button);
/// As wide as its label needs, cut off one end of `row`.
void take_button(Canvas& canvas, const std::string& id, Rect& row, Align side, const Button& button);
inline Button::Look filled_if(bool filled) { return filled ? Button::Look::filled : Button::Look::outlined; }
inline Button::Look chosen_if(bool chosen) { return chosen ? Button::Look::chosen : Button::Look::outlined; }

struct Slider {
  std::string name, value;                    // as they are read aloud
  float position = 0;                         // 0 to 1
  std::function<Action(float)> on_move = {};  // none disables it
  std::function<Action(int)> on_nudge = {};
  Action on_release = {};
  std::string tooltip = {};
  Color color = {};
  float knob = 7;  // radius
  std::vector<float> ticks = {};
};

void draw_slider(Canvas& canvas, const std::string& id, const Rect& rect, const Slider& slider);

/// A bar from 0 to 1. `before` is drawn as a dashed outline.
void draw_bar(Canvas& canvas, const std::string& id, const Rect& rect, float value, std::optional<float> before,
              const Color& color);

/// A screen starts out in the panels' colour, so this paints only the gutter around one. Filling the panels instead
/// would cost a software graphics driver half of every frame. Gives the room within the margins.
Rect draw_panel(Canvas& canvas, const std::string& id, const Rect& rect, Vec2 margins = {15, 10});

Control& add_click(Canvas& canvas, const std::string& id, const Rect& rect, Action action, std::string tooltip = {});
void set_tooltip(Control& control, std::string markup);

}  // namespace llmx
