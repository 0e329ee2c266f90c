#pragma once

#include "app/state/actions.hpp"

namespace llmx {

/// One row of the table that both the keyboard and the help screen read.
struct Shortcut {
  /// A printed character, or a name: Space, Left, Right, Up, Down, Home, Enter, Esc. "Ctrl+" may come first.
  std::string key;
  std::string description;  // empty for a key that another row covers
  Action action;
};

std::vector<Shortcut> shortcuts(const Results& results);

}  // namespace llmx
