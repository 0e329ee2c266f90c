#include "app/state/file_dialog.hpp"

#include "core/base/system.hpp"
#include "core/base/utf8.hpp"

namespace llmx::file_dialog {
namespace {

constexpr std::size_t kMostEntries = 5000;

}  // namespace

fs::path with_extension(const fs::path& path, const std::string& extension) {
  return extension.empty() || extension_of(path) == extension ? path : fs::path(path.string() + "." + extension);
}

void open(AppState& state, const FileRequest& request, const fs::path& suggestion, const std::string& extension) {
  state.window.files.dialog = FileDialog{request, "/", suggestion.filename().string(), extension};
  state.window.editing = "chooser/name";
  enter(state, suggestion.parent_path());
}

void enter(AppState& state, const fs::path& folder) {
  if (!state.window.files.dialog) return;
  FileDialog& dialog = *state.window.files.dialog;
  std::error_code error;
  fs::directory_iterator item(folder, error);
  if (error) {
    dialog.error_text =
        state.words().plain("messages.cannot_open", {{"folder", folder.string()}, {"message", error.message()}});
    return;
  }
  dialog = {dialog.request, resolved_path(folder).string(), dialog.name, dialog.extension};
  for (; item != fs::directory_iterator() && dialog.entries.size() < kMostEntries; item.increment(error)) {
    const std::string name = item->path().filename().string();
    const bool leads_on = item->is_directory(error);
    if (!name.starts_with('.') &&
        (leads_on || (dialog.request.opens() ? contains(dialog.request.extensions(), extension_of(name))
                                             : extension_of(name) == dialog.extension)))
      dialog.entries.push_back(leads_on ? name + '/' : name);
  }
  if (dialog.entries.size() == kMostEntries)
    dialog.error_text = state.words().plain("messages.only_entries_listed", {{"most", kMostEntries}});
  std::ranges::sort(dialog.entries, {},
                    [](const std::string& name) { return std::pair(!name.ends_with('/'), utf8::to_lower(name)); });
}

void set_name(AppState& state, const std::string& name) {
  if (!state.window.files.dialog) return;
  state.window.files.dialog->name = name;
  state.window.files.dialog->may_replace = false;
  state.window.files.dialog->error_text.clear();
}

void accept(AppState& state) {
  if (!state.window.files.dialog) return;
  FileDialog& dialog = *state.window.files.dialog;
  state.window.editing = "chooser/name";
  fs::path path = dialog.folder / expand_home(dialog.name);
  if (is_folder(path)) {
    dialog.name.clear();
    return enter(state, path);
  }
  const bool saves = !dialog.request.opens();
  if (saves || !is_file(path)) path = with_extension(path, dialog.extension);
  if (!is_folder(path.parent_path())) {
    dialog.error_text = state.words().plain("messages.there_no_folder", {{"folder", path.parent_path().string()}});
  } else if (!saves && !is_file(path)) {
    dialog.error_text = state.words().plain("messages.there_no_file", {{"file", path.filename().string()}});
  } else if (saves && is_file(path) && !std::exchange(dialog.may_replace, true)) {
    dialog.error_text = state.words().plain("messages.exists_replace_it", {{"file", path.filename().string()}});
  } else {
    dialog.request.path = absolute_path(path).string();
    request_file(state, dialog.request);
    state.window.files.dialog.reset();
    state.window.editing.clear();
  }
}

}  // namespace llmx::file_dialog
