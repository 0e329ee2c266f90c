#pragma once

#include <span>

namespace llmx::windows {

/// Runs the command line that wmain got. With `has_console` false, or a console that will close with the program, a
/// failure shows in a message box.
int run_program(std::span<wchar_t*> words, bool has_console);

}  // namespace llmx::windows
