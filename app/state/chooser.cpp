#include "app/state/chooser.hpp"

#include <fmt/format.h>
#include "core/system.hpp"
#include "core/text/utf8.hpp"

namespace llmx::chooser {
namespace {

constexpr std::size_t kMostEntries = 5000;

}  // namespace

fs::path with_extension(const fs::path& path, const std::string& extension) {
  return extension.empty() || extension_of(path) == extension ? path : fs::path(path.string() + "." + extension);
}

void open(Scene& scene, const Errand& errand, const fs::path& suggestion, const std::string& extension) {
  scene.paperwork.chooser = Chooser{errand, "/", suggestion.filename().string(), extension};
  scene.editing = "chooser/name";
  enter(scene, suggestion.parent_path());
}

void enter(Scene& scene, const fs::path& folder) {
  if (!scene.paperwork.chooser) return;
  Chooser& dialog = *scene.paperwork.chooser;
  std::error_code error;
  fs::directory_iterator item(folder, error);
  if (error) {
    dialog.complaint = fmt::format("Cannot open {}: {}.", folder.string(), error.message());
    return;
  }
  dialog = {dialog.errand, fs::canonical(folder, error).string(), dialog.name, dialog.extension};
  for (; item != fs::directory_iterator() && dialog.entries.size() < kMostEntries; item.increment(error)) {
    const std::string name = item->path().filename().string();
    const bool leads_on = item->is_directory(error);
    if (!name.starts_with('.') &&
        (leads_on || (dialog.errand.opens() ? std::ranges::count(kOpenableExtensions, extension_of(name)) > 0
                                            : extension_of(name) == dialog.extension)))
      dialog.entries.push_back(leads_on ? name + '/' : name);
  }
  if (dialog.entries.size() == kMostEntries)
    dialog.complaint = fmt::format("Only {} entries are listed. Type the name of any other.", kMostEntries);
  std::ranges::sort(dialog.entries, {},
                    [](const std::string& name) { return std::pair(!name.ends_with('/'), utf8::to_lower(name)); });
}

void set_name(Scene& scene, const std::string& name) {
  if (!scene.paperwork.chooser) return;
  scene.paperwork.chooser->name = name;
  scene.paperwork.chooser->may_replace = false;
  scene.paperwork.chooser->complaint.clear();
}

void accept(Scene& scene) {
  if (!scene.paperwork.chooser) return;
  Chooser& dialog = *scene.paperwork.chooser;
  scene.editing = "chooser/name";
  fs::path path = dialog.folder / expand_home(dialog.name);
  if (is_folder(path)) {
    dialog.name.clear();
    return enter(scene, path);
  }
  const bool saves = !dialog.errand.opens();
  if (saves || !is_file(path)) path = with_extension(path, dialog.extension);
  if (!is_folder(path.parent_path())) {
    dialog.complaint = fmt::format("There is no folder {}.", path.parent_path().string());
  } else if (!saves && !is_file(path)) {
    dialog.complaint = fmt::format("There is no file {} here.", path.filename().string());
  } else if (saves && is_file(path) && !std::exchange(dialog.may_replace, true)) {
    dialog.complaint = fmt::format("{} exists. Replace it?", path.filename().string());
  } else {
    dialog.errand.path = path.lexically_normal().string();
    scene.paperwork.errand = dialog.errand;
    scene.paperwork.chooser.reset();
    scene.editing.clear();
  }
}

}  // namespace llmx::chooser
