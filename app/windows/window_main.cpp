// "LLM Explorer.exe", which opens no console.
#include "app/windows/start.hpp"

int wmain(int count, wchar_t** words) {
  return llmx::windows::run_program({words, words + count}, /*has_console=*/false);
}
