#include "app/platform/desktop/file_dialog.hpp"

#include <shobjidl.h>
#include <wrl/client.h>

#include "core/base/error.hpp"
#include "core/base/windows/wide_text.hpp"

namespace llmx::platform {
namespace {

using Microsoft::WRL::ComPtr;

/// An owned dialog disables its owner, so it gets one only where it would be hidden behind a window that fills the
/// screen.
HWND owner_for_dialog() {
  HWND window = GetForegroundWindow();
  DWORD process = 0;
  GetWindowThreadProcessId(window, &process);
  const bool is_on_top = (GetWindowLongPtrW(window, GWL_EXSTYLE) & WS_EX_TOPMOST) != 0;
  return process == GetCurrentProcessId() && is_on_top ? window : nullptr;
}

/// Asks the dialog on this thread to close, from when `stop` is requested until the result goes.
std::jthread close_dialog_on(const std::stop_token& stop) {
  return std::jthread([stop, thread = GetCurrentThreadId()](const std::stop_token& closed) {
    const auto close = [](HWND window, LPARAM) -> BOOL {
      if (IsWindowVisible(window) != FALSE) PostMessageW(window, WM_CLOSE, 0, 0);
      return TRUE;
    };
    for (; !closed.stop_requested(); Sleep(50)) {
      if (stop.stop_requested()) EnumThreadWindows(thread, close, 0);
    }
  });
}

void describe_question(IFileDialog& dialog, const FileQuestion& request) {
  std::wstring patterns = to_wide(request.patterns);
  std::ranges::replace(patterns, L' ', L';');
  const std::array<COMDLG_FILTERSPEC, 2> kinds = {{{patterns.c_str(), patterns.c_str()}, {L"All files", L"*.*"}}};
  dialog.SetFileTypes(kinds.size(), kinds.data());
  FILEOPENDIALOGOPTIONS options = 0;
  dialog.GetOptions(&options);
  dialog.SetOptions(options | FOS_FORCEFILESYSTEM | FOS_NOCHANGEDIR);
  ComPtr<IShellItem> folder;
  if (SUCCEEDED(SHCreateItemFromParsingName(absolute_path(request.suggestion).parent_path().c_str(), nullptr,
                                            IID_PPV_ARGS(&folder))))
    dialog.SetFolder(folder.Get());
  if (!request.saves) return;
  dialog.SetFileName(request.suggestion.filename().c_str());
  // So that the question before replacing is about the name that will be written.
  dialog.SetDefaultExtension(to_wide(extension_of(request.suggestion)).c_str());
}

std::optional<fs::path> show_dialog(const FileQuestion& request, const std::stop_token& stop) {
  ComPtr<IFileDialog> dialog;
  if (FAILED(CoCreateInstance(request.saves ? CLSID_FileSaveDialog : CLSID_FileOpenDialog, nullptr,
                              CLSCTX_INPROC_SERVER, IID_PPV_ARGS(&dialog))))
    return std::nullopt;
  describe_question(*dialog.Get(), request);
  const std::jthread closer = close_dialog_on(stop);
  const HRESULT result = dialog->Show(owner_for_dialog());
  if (result == HRESULT_FROM_WIN32(ERROR_CANCELLED)) return fs::path();

  ComPtr<IShellItem> chosen;
  wchar_t* path = nullptr;
  if (FAILED(result) || FAILED(dialog->GetResult(&chosen)) || FAILED(chosen->GetDisplayName(SIGDN_FILESYSPATH, &path)))
    return std::nullopt;
  const std::unique_ptr<void, decltype(&CoTaskMemFree)> owner(path, &CoTaskMemFree);
  return path;
}

}  // namespace

bool has_file_dialog() { return true; }

std::optional<fs::path> ask_for_file(const FileQuestion& request, const std::stop_token& stop) {
  if (FAILED(CoInitializeEx(nullptr, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE))) return std::nullopt;
  std::optional<fs::path> answer = show_dialog(request, stop);
  CoUninitialize();
  throw_if_cancelled(stop);
  return answer;
}

}  // namespace llmx::platform
