#pragma once

#include "app/state/actions.hpp"

/// The one table that the keys, the menus and the help screen read.
namespace llmx {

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
  /// keys.txt has its line of the help screen under this name, and its label in a menu under ".label". It may lack
  /// either.
  std::string name;
  Mode mode = Mode::editing;
  /// Each is a printed character, or a name: Space, Left, Right, Up, Down, Home, End, PgUp, PgDn, F5, Esc, Enter,
  /// Backspace. "Ctrl+" may come first. The help screen and the menus show the first.
  std::vector<std::string> keys = {};
  Action action;
  bool first_key_works_while_typing = false;
  bool is_for_lecturer = false;  // a published deck does without it
};

/// Those whose keys work now.
std::vector<Command> active_commands(const AppState& state, const Results& results);
Command command_named(const std::string& name);

/// The part of the table of commands that only a room needs.
std::vector<Command> presenter_commands();

}  // namespace llmx
