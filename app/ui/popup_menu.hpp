#pragma once

#include "app/ui/surface.hpp"

namespace llmx {

/// Shows one Menu at a time, under the control that opened it: with ImGui on the desktop, and as real elements in a
/// page.
class PopupMenu {
 public:
  void open(Menu menu, const Rect& under) {
    menu_ = std::move(menu);
    under_ = under;
    opening_ = true;
  }
  /// Gives what was chosen in this frame, if anything.
  Action show(Surface& surface, const Theme& theme);

  bool is_open() const { return is_open_; }
  /// Whether it is open and, if it has a box to type in, that takes keys.
  bool is_ready() const { return ready_; }

 private:
  Menu menu_;
  Rect under_;
  std::string typed_;
  bool opening_ = false, is_open_ = false, ready_ = false;
};

}  // namespace llmx
