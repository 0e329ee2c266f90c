#pragma once

#include "app/state/shortcuts.hpp"

namespace llmx {

struct KeyboardState {
  bool control_has_focus;  // it then keeps Space and the arrows
  bool typing;
  bool presenting;  // a key that is held then counts once
};

/// The actions of the shortcuts that were pressed in this frame.
std::vector<Action> pressed_shortcuts(const std::vector<Shortcut>& table, const KeyboardState& state);

}  // namespace llmx
