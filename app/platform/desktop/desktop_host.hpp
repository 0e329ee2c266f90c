#pragma once

#include "app/host/host.hpp"
#include "app/platform/desktop/file_dialog.hpp"

namespace llmx::platform {

/// In the user's cache and state folders, and the Hugging Face cache.
Storage user_storage();

class DesktopHost : public Host {
 public:
  /// Without a window, nothing needs waking.
  explicit DesktopHost(
      Storage storage, std::function<void()> wake = [] {})
      : storage_(std::move(storage)), wake_(std::move(wake)) {}

  Abilities abilities() const override { return {.has_two_file_dialogs = has_file_dialog()}; }
  const Storage& storage() const override { return storage_; }
  void wake() const override { wake_(); }
  std::optional<fs::path> ask_for_file(const FileQuestion& question, const std::stop_token& stop) const override;
  void release_spare_memory() const override;
  void require_video_encoder() const override;
  std::unique_ptr<VideoEncoder> start_video_encoder(const std::vector<std::string>& arguments) const override;

 private:
  Storage storage_;
  std::function<void()> wake_;
};

}  // namespace llmx::platform
