#pragma once

#include "app/story/context.hpp"
#include "app/story/parts/widgets.hpp"

namespace llmx {

/// Dialogs, text fields and scrolling areas.

/// Shades the screen, takes away its controls, and puts a card on it. Gives the room under the card's title.
Rect draw_dialog(Canvas& canvas, const std::string& id, const Rect& screen, Vec2 size, const std::string& title,
                 const Action& close, const char* close_label = "Close");

struct Field {
  std::string text, hint;  // plain, and markup
  std::function<void(Scene&, const std::string&)> set;
  TextBox::Kind kind = TextBox::Kind::line;
  Action on_enter = {};
};

/// Text that a click makes editable.
void draw_field(Canvas& canvas, const Scene& scene, const std::string& id, const Rect& rect, const Field& field);

/// `contents` draws from the top of the rectangle that it gets, however far that goes, and gives its height.
void draw_scrolled(Canvas& canvas, const std::string& id, const Rect& area, float scroll,
                   const std::function<void(Scene&, float)>& set_scroll,
                   const std::function<float(Canvas&, const Rect&)>& contents);

}  // namespace llmx
