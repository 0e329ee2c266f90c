#pragma once

#include "app/host/host.hpp"
#include "core/base/json.hpp"

namespace llmx::platform {

/// Keeps things in the browser's storage. A file is copied in when it is opened, and downloaded when it is saved.
class PageHost : public Host {
 public:
  /// `site` ends in a slash. An empty `hub` means the usual one. Without storage, all is kept in memory.
  PageHost(const std::string& site, const std::string& hub, bool has_storage);

  Abilities abilities() const override { return kBrowserAbilities; }
  const Storage& storage() const override { return storage_; }
  void wake() const override;
  std::optional<fs::path> ask_for_file(const FileQuestion& question, const std::stop_token& stop) const override;
  std::string deliver(const fs::path& path) const override;
  void require_video_encoder() const override;
  std::unique_ptr<VideoEncoder> start_video_encoder(const std::vector<std::string>& arguments) const override;

  /// Copies a file that the page holds, by its `id`, `name` and `size`.
  fs::path receive(const Json& file) const;

 private:
  Storage storage_;
};

}  // namespace llmx::platform
