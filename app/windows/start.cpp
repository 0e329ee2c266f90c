#include "app/windows/start.hpp"

#include <fcntl.h>
#include <io.h>

#include "app/cli/commands.hpp"
#include "core/base/file.hpp"
#include "core/base/lists.hpp"
#include "core/base/windows/wide_text.hpp"

namespace llmx::windows {
namespace {

/// While it lives, the output is the same bytes as on Linux, and a console shows them as UTF-8 with a progress bar.
class Utf8Console {
 public:
  Utf8Console() {
    for (std::FILE* stream : {stdout, stderr}) {
      if (_fileno(stream) >= 0) _setmode(_fileno(stream), _O_BINARY);
    }
    SetConsoleOutputCP(CP_UTF8);
    if (GetConsoleMode(errors_, &mode_) != FALSE) SetConsoleMode(errors_, mode_ | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  ~Utf8Console() {
    std::fflush(stdout);
    SetConsoleOutputCP(code_page_);
    SetConsoleMode(errors_, mode_);
  }
  Utf8Console(const Utf8Console&) = delete;
  Utf8Console& operator=(const Utf8Console&) = delete;

 private:
  UINT code_page_ = GetConsoleOutputCP();
  HANDLE errors_ = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode_ = 0;
};

bool is_alone_in_console() {
  DWORD process = 0;
  return GetConsoleProcessList(&process, 1) == 1;
}

void show_message_box(const std::string& message) {
  MessageBoxW(nullptr, to_wide(message).c_str(), L"LLM Explorer cannot go on", MB_ICONERROR | MB_SETFOREGROUND);
}

}  // namespace

int run_program(std::span<wchar_t*> words, bool has_console) {
  std::vector<std::string> arguments = mapped(words.subspan(1), [](const wchar_t* word) { return from_wide(word); });
  // A file that is dropped on the program, or opened with it, is the only argument.
  if (!has_console && arguments.size() == 1 && is_file(arguments[0])) arguments.insert(arguments.begin(), "--scene");
  const bool needs_box = !has_console || (arguments.empty() && is_alone_in_console());
  const Utf8Console console;
  return cli::run(arguments, needs_box ? &show_message_box : cli::FailureListener());
}

}  // namespace llmx::windows
