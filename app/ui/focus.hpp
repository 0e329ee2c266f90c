#pragma once

#include "app/drawing/controls.hpp"

namespace llmx {

/// Which control the keyboard works on and, in a matrix, which cell.
class Focus {
 public:
  /// Follows Tab, F6 and Esc. Gives the control that has the focus, or null.
  const Control* update(const Drawing& drawing);
  /// Follows the arrows, Page Up and Page Down on that control.
  Action steer(const Control& control);

  /// For a page, where the browser follows Tab.
  void move_to(const std::string& id) { id_ = id; }
  void clear() { id_.clear(); }
  /// Whether the last update found it on another control than before.
  bool has_moved() const { return has_moved_; }
  const std::string& id() const { return id_; }
  bool has_control() const { return !id_.empty(); }
  /// The control, or its cell.
  Rect place(const Control& control) const;

 private:
  std::string id_, last_id_;
  bool has_moved_ = false;
  Vec2 cell_;
};

}  // namespace llmx
