#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "core/io/file.hpp"

namespace llmx {

struct HubSettings {
  fs::path cache;
  std::string endpoint = "https://huggingface.co";
  std::string token;
  bool offline = false;
  std::chrono::milliseconds first_retry_wait{500};

  /// From the same variables that Hugging Face's own tools read.
  static HubSettings from_environment();
};

struct Progress {
  std::string task;
  double done = 0, total = 0;  // total is 0 when it is not known
};
using ProgressListener = std::function<void(const Progress&)>;

/// NAME or ORG/NAME, in the characters that the hub allows.
bool is_hub_id(std::string_view text);
/// A file name that cannot lead out of its folder.
bool is_plain_file_name(std::string_view name);

/// One model's files in the Hugging Face cache, all of one commit. A file that is there needs no network.
class HubRepository {
 public:
  /// `revision` is a commit; without one, the main branch as the cache or else the server knows it.
  HubRepository(HubSettings settings, std::string id, ProgressListener on_progress = {}, std::stop_token stop = {},
                const std::string& revision = "");

  const std::string& commit() const { return commit_; }

  std::optional<fs::path> cached(const std::string& name) const;
  /// From the cache, or else downloaded into it, resuming and checking the checksum. None if the model has no such
  /// file.
  std::optional<fs::path> fetch(const std::string& name);

  /// How much of it is still to be downloaded. None if the model has no such file.
  std::optional<std::uint64_t> missing_bytes(const std::string& name) const;

 private:
  struct RemoteFile {
    std::string name, url, commit, checksum;
    std::uint64_t size = 0;
  };

  fs::path snapshot_path(const std::string& name) const { return folder_ / "snapshots" / commit_ / name; }
  fs::path absence_marker(const std::string& name) const { return folder_ / ".no_exist" / commit_ / name; }
  /// Remembers a file that the model does not have.
  std::optional<RemoteFile> find_remote(const std::string& name) const;
  std::optional<RemoteFile> look_up(const std::string& name) const;
  void download(const RemoteFile& remote, const fs::path& blob) const;
  void receive(const RemoteFile& remote, const File& partial) const;

  HubSettings settings_;
  std::string id_;
  ProgressListener on_progress_;
  std::stop_token stop_;
  fs::path folder_;
  std::string commit_;  // empty until the cache or the server names one
};

}  // namespace llmx
