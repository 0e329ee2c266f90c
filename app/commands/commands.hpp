#pragma once

#include "app/state/actions.hpp"

/// The one table that the keys, the menus and the help screen read.
namespace llmx {

/// For the commands that a menu offers.
enum class CommandId : std::uint8_t {
  none,
  open,
  save,
  save_scene,
  save_deck_as,
  save_for_students,
  close_deck,
  new_deck,
  delete_drafts,
  export_file,
  copy_link,
  present,
  present_from_start,
  show_deck,
  check_deck
};

/// Where a command's keys work.
enum class Mode : std::uint8_t {
  lesson,   // neither in the Lab, where a stray press would leave it, nor while presenting
  map,      // on the map, where it comes before any other command with its key; but the clicker's keys stay
  editing,  // in the lesson, the map and the Lab
  presenting,
  both,
  choosing,  // a scene, while presenting
  dialog
};

struct Command {
  CommandId id = CommandId::none;
  Mode mode = Mode::editing;
  /// Each is a printed character, or a name: Space, Left, Right, Up, Down, Home, End, PgUp, PgDn, F5, Esc, Enter,
  /// Backspace. "Ctrl+" may come first. The help screen and the menus show the first.
  std::vector<std::string> keys = {};
  std::string help = {};   // empty for a command that another's help covers
  std::string label = {};  // in a menu
  Action action;
  bool first_key_works_while_typing = false;
  bool is_for_lecturer = false;  // a published deck does without it
};

/// Those whose keys work now.
std::vector<Command> active_commands(const AppState& state, const Results& results);
Command command_with(CommandId id);

}  // namespace llmx
