#pragma once

#include "app/state/actions.hpp"

namespace llmx {

/// One row of the table that both the keyboard and the help screen read.
struct Shortcut {
  /// A printed character, or a name: Space, Left, Right, Up, Down, Home, End, PgUp, PgDn, F5, Esc. "Ctrl+" may come
  /// first.
  std::string key;
  std::string description;  // empty for a key that another row covers
  Action action;
  bool works_while_typing = false;
};

/// Presenting has a table of its own.
std::vector<Shortcut> shortcuts(const Scene& scene, const Results& results);

}  // namespace llmx
