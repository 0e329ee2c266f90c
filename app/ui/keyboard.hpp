#pragma once

#include "app/state/shortcuts.hpp"

namespace llmx {

/// The actions of the shortcuts that were pressed in this frame. A control that has the focus keeps Space and the
/// arrows.
std::vector<Action> pressed_shortcuts(const std::vector<Shortcut>& table, bool control_has_focus);

}  // namespace llmx
