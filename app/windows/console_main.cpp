// llm-explorer.exe, for the commands.
#include "app/windows/start.hpp"

int wmain(int count, wchar_t** words) {
  return llmx::windows::run_program({words, words + count}, /*has_console=*/true);
}
