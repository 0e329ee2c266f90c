#pragma once

#include "app/host/host.hpp"
#include "core/base/json.hpp"

namespace llmx::platform {

/// Keeps things in the browser's storage. A file is copied in when it is opened, and downloaded when it is saved.
class PageHost : public Host {
 public:
  /// From the page's description of itself. It `keeps` "files", in the browser's own file system; "copies" of files
  /// that are in memory, where there is no thread for that; or "nothing".
  explicit PageHost(const Json& start);

  Abilities abilities() const override { return kBrowserAbilities; }
  const Storage& storage() const override { return storage_; }
  void wake() const override;
  std::optional<fs::path> ask_for_file(const FileQuestion& question, const std::stop_token& stop) const override;
  std::string deliver(const fs::path& path) const override;
  std::optional<std::map<std::string, std::string>> translation(const std::string& language) const override;
  void require_video_encoder() const override;
  std::unique_ptr<VideoEncoder> start_video_encoder(const std::vector<std::string>& arguments) const override;

  /// Copies a file that the page holds, by its `id`, `name` and `size`.
  fs::path receive(const Json& file) const;
  /// The same for the files of a lecturer's lesson. Gives their folder.
  static fs::path receive_lesson(const Json& files);
  /// Where it keeps copies: gives the page those of the files that have changed.
  void keep_files();

 private:
  Storage storage_;
  bool keeps_copies_;
  std::map<std::string, std::string> kept_;  // the version of each file that the page has a copy of
};

}  // namespace llmx::platform
