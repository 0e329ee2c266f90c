#pragma once

#include "app/views/context.hpp"

namespace llmx {

/// The fewest units in which Explore and Learn have their panels side by side, and in which they are one column.
constexpr Vec2 kSmallestLayout{1280, 720}, kSmallestTwoColumns{1010, 628}, kSmallestColumn{360, 360};

struct Scale {
  float pixels = 1;  // for each layout unit
  float prose = 1;   // how much larger still the lesson's text is
};

/// It follows the display's scale and the text size, and grows in a large window. It shrinks a little to fit a small
/// one, and beyond that the screen reflows.
Scale screen_scale(const AppState& state, Vec2 pixels, float display_scale = 1);

/// The whole window, as a pure function of its context. `size` is in layout units.
Drawing draw_screen(Context context, const Theme& theme, TextMeasurer& measurer, Vec2 size, float prose_factor = 1);

/// A small box of text near the pointer.
Drawing draw_tooltip(const std::string& markup, const Theme& theme, TextMeasurer& measurer, Vec2 pointer, Vec2 size);

/// What Tab does while a field is typed in: the keyboard goes to the next cell of the prompts or field of the deck, or
/// with a `direction` of −1 to the one before. Where there is no other, it stays, so that no letter becomes a command.
Action next_field(const AppState& state, const Results& results, const Drawing& drawing, int direction);

}  // namespace llmx
