#pragma once

#include "app/drawing/drawing.hpp"

namespace llmx {

bool is_button(const Control& control);

/// Which control the keyboard works on and, in a matrix, which cell.
class Focus {
 public:
  /// Follows Tab, F6 and Esc. Gives the control that has the focus, or null.
  const Control* update(const Drawing& drawing);
  /// Follows the arrows, Page Up and Page Down on that control.
  Action steer(const Control& control);

  void clear() { id_.clear(); }
  const std::string& id() const { return id_; }
  bool has_control() const { return !id_.empty(); }
  /// The control, or its cell.
  Rect place(const Control& control) const;

 private:
  std::string id_;
  Vec2 cell_;
};

}  // namespace llmx
