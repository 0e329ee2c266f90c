#pragma once

#include <optional>

#include "core/families/hub.hpp"
#include "core/math/safetensors.hpp"

namespace llmx {

/// A checkpoint's files, whether they are in a folder or on the hub.
class ModelFiles {
 public:
  /// `source` is a folder or a hub id; a folder wins.
  ModelFiles(const std::string& source, const HubSettings& hub, const ProgressListener& on_progress = {},
             const std::stop_token& stop = {}, const std::string& revision = "");

  const std::string& source() const { return source_; }
  /// Empty for a folder.
  std::string revision() const { return repository_ && !repository_->is_from_site() ? repository_->commit() : ""; }
  std::optional<fs::path> find(const std::string& name);
  fs::path require(const std::string& name);
  /// Without asking the network.
  std::optional<fs::path> find_here(const std::string& name) const;
  /// For a file that a model can do without. Where the hub cannot be asked or the cache cannot be written, it is taken
  /// as absent, and listed in unchecked().
  std::optional<fs::path> find_optional(const std::string& name);
  const std::vector<std::string>& unchecked() const { return unchecked_; }
  /// model.safetensors or the file that config.json names, or else the shards that an index lists.
  std::vector<std::string> weight_files();
  std::uint64_t bytes_to_download();
  TensorIndex open_tensors();

 private:
  std::string source_;
  fs::path folder_;
  std::optional<HubRepository> repository_;
  std::vector<std::string> unchecked_;
  bool hub_has_failed_ = false;
};

}  // namespace llmx
