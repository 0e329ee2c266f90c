#pragma once

#include "app/ui/text_entry.hpp"

namespace llmx {

/// Shows one Menu at a time, under the control that opened it.
class PopupMenu {
 public:
  void open(Menu menu, const Rect& under);
  /// Gives what was chosen in this frame, if anything.
  Action show(Surface& surface, TextEntry& text_entry, const Theme& theme);

  /// Whether it is open and, if it has a box to type in, that takes keys.
  bool is_ready() const { return ready_; }

 private:
  Menu menu_;
  Rect under_;
  std::string typed_;
  bool opening_ = false, ready_ = false;
};

}  // namespace llmx
