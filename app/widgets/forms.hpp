#pragma once

#include "app/widgets/scrolling.hpp"
#include "app/widgets/widgets.hpp"

namespace llmx {

/// Dialogs and text fields.

/// Within Canvas::modal(): shades the screen, and puts a card on it. Gives the room under the card's title.
Rect draw_dialog(Canvas& canvas, const std::string& id, const Rect& screen, Vec2 size, const std::string& title,
                 const Action& close, const std::string& close_label);

struct Field {
  std::string text, hint;  // plain, and markup
  std::function<void(AppState&, const std::string&)> set;
  TextBox::Kind kind = TextBox::Kind::line;
  Action on_enter = {};
};

/// Which field has the keyboard, and where an action finds that id to change it.
struct FieldFocus {
  std::string id;
  std::string& (*of)(AppState& state);
  /// Likewise, the place in its text that was clicked.
  std::optional<std::size_t> caret;
  std::optional<std::size_t>& (*caret_of)(AppState& state);
};

/// Text that a click makes editable.
void draw_field(Canvas& canvas, const FieldFocus& focus, const std::string& id, const Rect& rect, const Field& field);

/// For a field of several lines: as much as shows them all or, while they are edited and can scroll, a good many.
float field_height(const Canvas& canvas, float width, const std::string& text, bool is_edited);

}  // namespace llmx
