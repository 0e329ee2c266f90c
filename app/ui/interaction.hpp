#pragma once

#include "app/state/session.hpp"
#include "app/story/context.hpp"
#include "app/ui/popup_menu.hpp"

namespace llmx {

/// Lays ImGui's input handling over a drawing's controls, and turns what the user does into actions.
class Interaction {
 public:
  Interaction(Surface& surface, Session& session) : surface_(surface), session_(session) {}

  /// Also shows tooltips, menus and the text box. Gives the pointer's tint and the focus ring, to paint over the
  /// screen.
  Drawing handle(const Drawing& drawing, const Theme& theme, const Lesson& lesson);
  const Pointing& pointing() const { return pointing_; }
  bool is_dragging() const { return held_ && dragged_; }
  /// Whether a tooltip or a blinking cursor will need a frame without any input.
  bool waits_on_clock() const { return waits_on_clock_; }

 private:
  void handle_pointer(const Drawing& drawing, Canvas& overlay, const Lesson& lesson);
  void handle_focus(const Drawing& drawing, Canvas& overlay);
  void handle_text_box(const std::optional<Rect>& box);
  void activate(const Control& control, const Pointer& pointer);
  void show_tooltip(const Control& control, const Pointer& pointer, const Theme& theme, const Lesson& lesson);

  Surface& surface_;
  Session& session_;
  PopupMenu menu_;
  Pointing pointing_;
  /// The control under the mouse when its button went down. The drag goes on even if the layout changes under it.
  std::optional<Control> held_;
  Vec2 pressed_at_;
  bool dragged_ = false;
  std::string hovered_, focused_;
  double hovered_since_ = 0;
  bool was_typing_ = false, selects_all_ = false, waits_on_clock_ = false;
};

}  // namespace llmx
