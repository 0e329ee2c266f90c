#include "app/platform/web/page_host.hpp"

#include <emscripten/wasmfs.h>

#include "core/base/error.hpp"
#include "core/base/web/page.hpp"

namespace llmx::platform {
namespace {

/// The browser's storage is mounted on the first. The others are in memory.
constexpr const char* kMount = "/storage";
constexpr const char* kKept = "/storage/llm-explorer";
constexpr const char* kExports = "/tmp";
constexpr std::uint64_t kLargestFile = 256U << 20U;

fs::path own_files() { return fs::path(kKept) / "files"; }

[[noreturn]] void refuse_films() { throw Error("Only the desktop app makes films. Export a PNG or an SVG."); }

}  // namespace

PageHost::PageHost(const std::string& site, const std::string& hub, bool has_storage) {
  if (has_storage) wasmfs_create_directory(kMount, 0777, wasmfs_create_opfs_backend());
  const fs::path kept = kKept;
  storage_ = {.hub = {.cache = kept / "hub", .uses_listing = true, .site_models = site + "models/"},
              .sandboxes = sandbox::ModelCache(kept / "sandbox"),
              .code_data = "./layer.safetensors",
              .runs = kept / "runs",
              .drafts = kept / "drafts",
              .saved_session = kept / "state.json"};
  if (!hub.empty()) storage_.hub.endpoint = hub;
}

void PageHost::wake() const { wake_page(); }

std::optional<fs::path> PageHost::ask_for_file(const FileQuestion& question, const std::stop_token& stop) const {
  if (!question.saves) {
    const Json file = ask_page("chooseFile", question.patterns, {}, stop);
    return file.is_null() ? fs::path() : receive(file);
  }
  // Scenes and decks stay, for the list of recent files.
  const fs::path folder = extension_of(question.suggestion) == "json" ? own_files() : kExports;
  make_folders(folder);
  return folder / question.suggestion.filename();
}

std::string PageHost::deliver(const fs::path& path) const {
  const std::string bytes = File(path, File::Mode::read).read_all(kLargestFile);
  ask_page("download", path.filename().string(), std::as_bytes(std::span(bytes)));
  if (path.parent_path() == kExports) fs::remove(path);
  return path.filename().string() + " to the browser's downloads";
}

fs::path PageHost::receive(const Json& file) const {
  const fs::path name = fs::path(file["name"].get<std::string>()).filename();
  if (name == "config.json" || extension_of(name) == "safetensors") {
    throw Error(
        "Only the desktop app opens a model from this computer. Put its folder in models/ beside this site, and "
        "type its name in the model menu.");
  }
  if (file["size"] > kLargestFile) {
    throw Error("{:.100} is larger than the limit of {} MiB for a file in the browser. Check that it is the right one.",
                name.string(), kLargestFile >> 20U);
  }
  std::string bytes(file["size"].get<std::size_t>(), '\0');
  ask_page("takeFile", file["id"], std::as_bytes(std::span(bytes)));
  make_folders(own_files());
  write_atomically(own_files() / name, bytes, Durability::process);
  return own_files() / name;
}

void PageHost::require_video_encoder() const { refuse_films(); }

std::unique_ptr<VideoEncoder> PageHost::start_video_encoder(const std::vector<std::string>& /*arguments*/) const {
  refuse_films();
}

}  // namespace llmx::platform
