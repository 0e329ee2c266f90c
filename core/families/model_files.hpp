#pragma once

#include <optional>

#include "core/base/json.hpp"
#include "core/families/hub.hpp"
#include "core/families/model.hpp"
#include "core/math/safetensors.hpp"

namespace llmx {

constexpr const char* kChatTemplateFile = "chat_template.jinja";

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

/// A checkpoint's tokenizer and special tokens. `generation` is generation_config.json, or an empty object. Without
/// `needs_tokenizer`, one that is missing or not implemented is left out.
Vocabulary read_vocabulary(ModelFiles& files, const Fields& config, const Fields& generation, bool needs_tokenizer);

/// One id, or a list of them, without those that the model's vocabulary lacks.
std::vector<TokenId> token_ids_in(const Fields& fields, const char* key, const Fields& config);

}  // namespace llmx
