#include "app/platform/desktop/process.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include "core/base/system.hpp"
#include "core/base/windows/wide_text.hpp"

namespace llmx::platform {
namespace {

constexpr DWORD kPatienceMilliseconds = 3000;

/// A console's handler is given no context, so it finds the event by its name.
std::shared_ptr<void> interruption_event() {
  const std::wstring name = to_wide(fmt::format("Local\\llm-explorer-interruption-{}", GetCurrentProcessId()));
  return {CreateEventW(nullptr, /*bManualReset=*/FALSE, FALSE, name.c_str()), &CloseHandle};
}

BOOL WINAPI on_console_event(DWORD kind) {
  SetEvent(interruption_event().get());
  // After any other kind, Windows ends the process as soon as this returns.
  if (kind != CTRL_C_EVENT && kind != CTRL_BREAK_EVENT) Sleep(kPatienceMilliseconds);
  return TRUE;
}

}  // namespace

std::optional<std::filesystem::path> find_program(const std::string& name) {
  std::wstring own(UNICODE_STRING_MAX_CHARS, L'\0');
  own.resize(GetModuleFileNameW(nullptr, own.data(), own.size()));
  // Windows' usual search would also run a program in the current folder.
  const std::wstring folders =
      std::filesystem::path(own).parent_path().native() + L";" + to_wide(environment_variable("PATH").value_or(""));
  const std::wstring found = filled_text([&](wchar_t* text, DWORD room) {
    return SearchPathW(folders.c_str(), to_wide(name).c_str(), L".exe", room, text, nullptr);
  });
  return found.empty() ? std::nullopt : std::optional<std::filesystem::path>(found.c_str());
}

std::vector<std::string> system_locales() {
  std::array<wchar_t, LOCALE_NAME_MAX_LENGTH> name{};
  LCIDToLocaleName(GetUserDefaultUILanguage(), name.data(), name.size(), 0);
  return {std::filesystem::path(name.data()).string()};
}

const char* ffmpeg_advice() {
  return "Install it, as with \"winget install ffmpeg\", or put ffmpeg.exe beside LLM Explorer.";
}

const char* opengl_advice() {
  return "A remote desktop often lacks it, and so does a computer without its graphics driver. The browser version of "
         "LLM Explorer needs neither: ask your lecturer for its address. docs\\browser.md says how to publish it.";
}

void tune_allocator(int /*kept_megabytes*/) {}  // Windows' heap has no such setting

void release_spare_memory() { _heapmin(); }

void explain_lost_mappings() {
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* fault) -> LONG {
    if (fault->ExceptionRecord->ExceptionCode != EXCEPTION_IN_PAGE_ERROR) return EXCEPTION_CONTINUE_SEARCH;
    std::fwrite(kLostMapping.data(), 1, kLostMapping.size(), stderr);
    std::_Exit(EXIT_FAILURE);
  });
}

void end_if_output_was_closed() {
  if (GetFileType(GetStdHandle(STD_OUTPUT_HANDLE)) == FILE_TYPE_PIPE) std::_Exit(EXIT_FAILURE);
}

Interruption::Interruption() {
  listener_ = std::jthread([this, event = interruption_event()](const std::stop_token& finished) {
    const std::stop_callback wake(finished, [&] { SetEvent(event.get()); });
    WaitForSingleObject(event.get(), INFINITE);
    if (finished.stop_requested()) return;
    source_.request_stop();
    WaitForSingleObject(event.get(), kPatienceMilliseconds);
    if (!finished.stop_requested()) std::_Exit(EXIT_FAILURE);
  });
  SetConsoleCtrlHandler(&on_console_event, TRUE);
}

Interruption::~Interruption() { SetConsoleCtrlHandler(&on_console_event, FALSE); }

}  // namespace llmx::platform
