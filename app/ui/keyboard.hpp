#pragma once

#include "app/commands/commands.hpp"

namespace llmx {

struct KeyboardState {
  bool control_has_focus;  // it then keeps Space and the arrows
  bool typing;
  bool presenting;  // a key that is held then counts once
};

/// ImGui::NewFrame, except that a modifier which changes after a key went down waits for the next frame. In a slow
/// frame ImGui would take both at once, and see Z without its Ctrl. Likewise Tab gets a frame of its own, since the
/// letters before and after it are for different fields.
void new_frame_with_whole_chords();

/// The actions of the commands whose keys were pressed in this frame.
std::vector<Action> pressed_commands(const std::vector<Command>& table, const KeyboardState& state);
/// The printed characters of this frame, in the order of their typing, as the table of commands names them.
std::vector<std::string> typed_keys();

}  // namespace llmx
