#include "app/platform/desktop/desktop_host.hpp"

#include "app/platform/desktop/process.hpp"
#include "app/platform/desktop/subprocess.hpp"
#include "core/base/error.hpp"
#include "core/base/system.hpp"

namespace llmx::platform {
namespace {

fs::path find_ffmpeg() {
  if (const auto program = find_program("ffmpeg")) return *program;
  throw Error("Films need the program ffmpeg, which is not on the PATH. {} PNG, SVG and PDF need nothing.",
              ffmpeg_advice());
}

class Ffmpeg : public VideoEncoder {
 public:
  explicit Ffmpeg(const std::vector<std::string>& arguments) : process_(find_ffmpeg(), arguments) {}

  bool send(std::span<const std::byte> bytes) override { return process_.send(bytes); }
  int finish(const std::stop_token& stop) override { return process_.wait(stop); }
  std::string errors() const override { return process_.errors(); }

 private:
  Subprocess process_;
};

}  // namespace

Storage user_storage() {
  const fs::path state = user_state_folder() / "llm-explorer";
  return {.hub = HubSettings::from_environment(),
          .code_data = user_cache_folder() / "llm-explorer" / "layer.safetensors",
          .runs = state / "runs",
          .drafts = state / "drafts",
          .saved_session = state / "state.json"};
}

std::optional<fs::path> DesktopHost::ask_for_file(const FileQuestion& question, const std::stop_token& stop) const {
  return platform::ask_for_file(question, stop);
}

void DesktopHost::release_spare_memory() const { platform::release_spare_memory(); }

void DesktopHost::require_video_encoder() const { find_ffmpeg(); }

std::unique_ptr<VideoEncoder> DesktopHost::start_video_encoder(const std::vector<std::string>& arguments) const {
  return std::make_unique<Ffmpeg>(arguments);
}

}  // namespace llmx::platform
