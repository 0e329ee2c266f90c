#include "app/platform/web/page_host.hpp"

#include <emscripten/wasmfs.h>

#include <sys/stat.h>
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

/// From one that the page holds.
void write_held_file(const Json& file, const fs::path& path) {
  std::string bytes(file["size"].get<std::size_t>(), '\0');
  ask_page("takeFile", file["id"], std::as_bytes(std::span(bytes)));
  make_folders(path.parent_path());
  write_atomically(path, bytes, Durability::process);
}

/// Each file that is worth keeping, with what changes whenever it is written.
std::map<std::string, std::string> file_versions() {
  std::map<std::string, std::string> versions;
  std::error_code ignored;
  for (const auto& item : fs::recursive_directory_iterator(kKept, ignored)) {
    struct stat about{};
    if (stat(item.path().c_str(), &about) == 0 && S_ISREG(about.st_mode))
      versions[item.path().lexically_relative(kKept)] =
          fmt::format("{} {} {} {}", about.st_ino, about.st_size, about.st_mtim.tv_sec, about.st_mtim.tv_nsec);
  }
  return versions;
}

[[noreturn]] void refuse_films() { throw Error("Only the desktop app makes films. Export a PNG or an SVG."); }

}  // namespace

PageHost::PageHost(const Json& start) : keeps_copies_(start["keeps"] == "copies") {
  const std::string site = start["site"];
  const std::string hub = start["hub"];
  if (start["keeps"] == "files") wasmfs_create_directory(kMount, 0777, wasmfs_create_opfs_backend());
  const fs::path kept = kKept;
  storage_ = {.hub = {.cache = kept / "hub", .uses_listing = true, .site_models = site + "models/"},
              .sandboxes = sandbox::ModelCache(kept / "sandbox"),
              .code_data = "./layer.safetensors",
              .runs = kept / "runs",
              .drafts = kept / "drafts",
              .saved_session = kept / "state.json"};
  if (!hub.empty()) storage_.hub.endpoint = hub;
  for (const Json& file : start["copies"]) write_held_file(file, kept / file["name"].get<std::string>());
  if (keeps_copies_) kept_ = file_versions();
}

void PageHost::keep_files() {
  if (!keeps_copies_) return;
  std::map<std::string, std::string> before = std::exchange(kept_, file_versions());
  for (const auto& [name, version] : kept_) {
    if (before[name] != version) {
      const std::string bytes = File(fs::path(kKept) / name, File::Mode::read).read_all(kLargestFile);
      ask_page("keepCopy", name, std::as_bytes(std::span(bytes)));
    }
    before.erase(name);
  }
  for (const auto& removed : before) ask_page("dropCopy", removed.first);
}

std::optional<std::map<std::string, std::string>> PageHost::translation(const std::string& language) const {
  const Json files = language == "en" ? Json::object() : ask_page("translation", language);
  if (files.is_null()) return std::nullopt;
  return files.get<std::map<std::string, std::string>>();
}

fs::path PageHost::receive_lesson(const Json& files) {
  fs::path folder = "/lesson";
  make_folders(folder);
  for (const Json& file : files) write_held_file(file, folder / file["name"].get<std::string>());
  return folder;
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
  write_held_file(file, own_files() / name);
  return own_files() / name;
}

void PageHost::require_video_encoder() const { refuse_films(); }

std::unique_ptr<VideoEncoder> PageHost::start_video_encoder(const std::vector<std::string>& /*arguments*/) const {
  refuse_films();
}

}  // namespace llmx::platform
