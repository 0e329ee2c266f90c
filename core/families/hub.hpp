#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "core/base/file.hpp"
#include "core/base/progress.hpp"

namespace llmx {

struct HubSettings {
  fs::path cache;
  std::string endpoint = "https://huggingface.co";
  std::string token;
  bool offline = false;
  std::chrono::milliseconds first_retry_wait{500};
  /// For messages: the variable or file that the token came from, and why a token file could not be read.
  std::string token_source = "HF_TOKEN", token_problem = {};
  /// Takes sizes and checksums from the hub's listing of a model. A browser cannot read them off a redirect.
  bool uses_listing = false;
  /// If not empty, the address of a folder, with its last slash. A model that has a folder there is taken from it.
  std::string site_models = {};

  /// From the same variables that Hugging Face's own tools read.
  static HubSettings from_environment();
};

/// NAME or ORG/NAME, in the characters that the hub allows.
bool is_hub_id(std::string_view text);
/// A file name that cannot lead out of its folder.
bool is_plain_file_name(std::string_view name);

/// Throws an Error unless a model of that size would fit in memory, and in the cache.
void require_room_for_download(std::uint64_t bytes, const std::string& id, const HubSettings& settings);

/// One model's files in the Hugging Face cache, all of one commit. A file that is there needs no network. Other
/// programs trust that cache too, so nothing is written to it that huggingface_hub would not write.
class HubRepository {
 public:
  /// `revision` is a commit, or a branch or tag as the cache or else the server knows it; by default "main".
  HubRepository(HubSettings settings, std::string id, ProgressListener on_progress = {}, std::stop_token stop = {},
                const std::string& revision = "");

  const std::string& commit() const { return commit_; }
  /// Its commit then only names the site.
  bool is_from_site() const { return !site_commit_.empty() && commit_ == site_commit_; }

  std::optional<fs::path> cached(const std::string& name) const;
  /// Whether the cache records that the model has no such file.
  bool is_known_absent(const std::string& name) const;
  /// From the cache, or else downloaded into it, resuming and checking the checksum. None if the model has no such
  /// file.
  std::optional<fs::path> fetch(const std::string& name);

  /// From now on a busy or broken server is not asked again, for when there is a way to do without the file.
  void stop_retrying() { attempts_ = 1; }

  /// How much of it is still to be downloaded. None if the model has no such file.
  std::optional<std::uint64_t> missing_bytes(const std::string& name) const;

 private:
  struct RemoteFile {
    std::string name, url, commit, checksum;
    std::uint64_t size = 0;
    bool has_checksum = true;  // otherwise `checksum` only names this version of the file
  };

  fs::path snapshot_path(const std::string& name) const { return folder_ / "snapshots" / commit_ / name; }
  void remember_absence(const std::string& name, const std::string& commit) const;
  void remember_reference(const std::string& commit) const;
  std::optional<RemoteFile> find_remote(const std::string& name) const;
  std::optional<RemoteFile> look_up(const std::string& name) const;
  std::optional<RemoteFile> look_up_in_listing(const std::string& name) const;
  std::optional<RemoteFile> look_up_on_site(const std::string& name) const;
  void download(const RemoteFile& remote, const fs::path& blob) const;
  void receive(const RemoteFile& remote, const File& partial) const;

  HubSettings settings_;
  std::string id_;
  ProgressListener on_progress_;
  std::stop_token stop_;
  fs::path folder_;
  std::string reference_;  // the branch or tag; empty if a commit was asked for
  std::string commit_;     // empty until the cache or the server names one
  int attempts_ = 5;
  std::string site_commit_;
  mutable std::vector<RemoteFile> listing_;
};

struct CachedModel {
  std::string id;
  std::uint64_t bytes = 0;  // of its weights

  bool operator==(const CachedModel&) const = default;
};

/// The models in the Hugging Face cache that are of a known family and have all their weights, by id. Needs no network.
std::vector<CachedModel> list_cached_models(HubSettings hub);

}  // namespace llmx
