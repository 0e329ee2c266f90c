#pragma once

#include <deque>
#include "app/jobs/session.hpp"
#include "app/ui/focus.hpp"
#include "app/ui/popup_menu.hpp"
#include "app/ui/text_entry.hpp"
#include "app/views/context.hpp"

namespace llmx {

/// Lays ImGui's input handling over a drawing's controls, and turns what the user does into actions.
class Interaction {
 public:
  Interaction(Surface& surface, Session& session)
      : surface_(surface), session_(session), text_entry_(make_text_entry(surface, session)) {}

  /// Also shows tooltips, menus and the text box. Gives the pointer's tint and the focus ring, to paint over the
  /// screen.
  Drawing handle(const Drawing& drawing, const Theme& theme);
  /// For a page's own elements: in a coming frame it clicks the control of that id or, with a `direction`, nudges it.
  void press(std::string id, int direction) { pressed_.emplace_back(std::move(id), direction); }
  void focus(const std::string& id) { focus_.move_to(id); }
  const Pointing& pointing() const { return pointing_; }
  const std::string& focused() const { return focus_.id(); }
  bool menu_is_ready() const { return menu_.is_ready(); }
  /// In layout units.
  Vec2 pointer() const { return pointer_; }
  /// Whether the drawing has a text box that does not take keys yet, or has lost one, or a press is waiting.
  bool lags_behind(const Drawing& drawing) const {
    return text_entry_->lags_behind(drawing.text_box) || !pressed_.empty();
  }
  /// The one that the last frame showed, if any.
  const Drawing& tooltip() const { return tooltip_; }
  bool is_dragging() const { return held_ && dragged_; }
  /// Whether a tooltip or a blinking cursor will need a frame without any input.
  bool waits_on_clock() const { return waits_on_clock_; }

 private:
  void handle_pointer(const Drawing& drawing, Canvas& overlay);
  void follow_held(const Drawing& drawing, const Control& held, const Pointer& pointer, bool is_touch);
  /// A finger that does not drag its control moves what lies under it. Sideways, and with nothing to move, it turns the
  /// page.
  void follow_finger(const Drawing& drawing, const Pointer& pointer);
  /// A new verdict may lie below the edge of its panel.
  void reveal_news(const Drawing& drawing);
  void handle_press(const Drawing& drawing);
  void handle_focus(const Drawing& drawing, Canvas& overlay);
  void handle_keys(bool typing);
  void paste(const Control& control);
  void activate(const Control& control, const Pointer& pointer);
  void offer_export(const Drawing& drawing, Vec2 at);
  /// ImGui's editor does not shape, so such text is also shown under its box, as it will read.
  void show_shaped_text(const TextBox& box, const Theme& theme);
  void show_tooltip(const Control& control, Vec2 at, const Theme& theme);

  Surface& surface_;
  Session& session_;
  PopupMenu menu_;
  std::unique_ptr<TextEntry> text_entry_;
  Pointing pointing_, held_pointing_;
  /// The control under the mouse when its button went down. The drag goes on even if the layout changes under it.
  std::optional<Control> held_;
  Vec2 pressed_at_;
  bool dragged_ = false;
  bool has_answered_ = false;  // whether the last control that was used is a question's
  enum class Finger : std::uint8_t { holds, scrolls, swipes, pans } finger_ = Finger::holds;
  Focus focus_;
  Vec2 pointer_;
  /// After a key, the pointer means nothing until it moves: it may have been left anywhere.
  bool pointer_rests_ = false;
  Drawing tooltip_;
  std::string hovered_, news_;
  std::deque<std::pair<std::string, int>> pressed_;
  double hovered_since_ = 0;
  bool waits_on_clock_ = false;
};

}  // namespace llmx
