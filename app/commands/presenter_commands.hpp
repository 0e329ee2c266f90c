#pragma once

#include "app/commands/commands.hpp"

namespace llmx {

/// The part of the table of commands that only a room needs.
std::vector<Command> presenter_commands();

}  // namespace llmx
