#include "core/families/model_files.hpp"

#include <set>

#include "core/base/error.hpp"
#include "core/base/system.hpp"

namespace llmx {
namespace {

constexpr const char* kWeights = "model.safetensors";
constexpr const char* kIndex = "model.safetensors.index.json";

/// Empty unless config.json names a file of weights, or an index.
std::string named_weights(const fs::path& config_path) {
  const Json json = read_python_json_file(config_path);
  const Fields config(json, config_path.string());
  std::string name = config.text("transformers_weights", "");
  const bool is_readable = name.ends_with(".safetensors") || name.ends_with(".safetensors.index.json");
  if (!name.empty() && (!is_plain_file_name(name) || !is_readable))
    config.reject("transformers_weights", "a safetensors file or index in the model's own folder");
  return name;
}

}  // namespace

ModelFiles::ModelFiles(const std::string& source, const HubSettings& hub, const ProgressListener& on_progress,
                       const std::stop_token& stop, const std::string& revision)
    : source_(source), folder_(expand_home(source)) {
  if (is_folder(folder_)) return;
  if (is_file(folder_)) {
    throw Error("{} is a file. Give the model's folder, which holds config.json and model.safetensors.", source);
  }
  if (!is_hub_id(source)) {
    throw Error(
        "The model \"{}\" is not a folder here, nor a Hugging Face id such as openai-community/gpt2. "
        "Check the path.",
        source);
  }
  repository_.emplace(hub, source, on_progress, stop, revision);
}

std::optional<fs::path> ModelFiles::find(const std::string& name) {
  return repository_ ? repository_->fetch(name) : find_here(name);
}

std::optional<fs::path> ModelFiles::find_here(const std::string& name) const {
  if (repository_) return repository_->cached(name);
  return is_file(folder_ / name) ? std::optional(folder_ / name) : std::nullopt;
}

std::optional<fs::path> ModelFiles::find_optional(const std::string& name) {
  if (auto path = find_here(name); path || !repository_) return path;
  if (repository_->is_known_absent(name)) return std::nullopt;
  try {
    // A model that is at hand must not wait for a server.
    HubRepository repository = *repository_;
    if (find_here(kWeights) || find_here(kIndex)) repository.stop_retrying();
    if (!hub_has_failed_) return repository.fetch(name);
  } catch (const Error&) {
    hub_has_failed_ = true;
  }
  unchecked_.push_back(name);
  return std::nullopt;
}

fs::path ModelFiles::require(const std::string& name) {
  if (auto path = find(name)) return *path;
  throw Error("The model {} has no {}. A checkpoint needs config.json, model.safetensors and tokenizer.json.", source_,
              name);
}

std::vector<std::string> ModelFiles::weight_files() {
  const auto config_path = find("config.json");
  const std::string named = config_path ? named_weights(*config_path) : "";
  if (named.ends_with(".safetensors")) return {named};
  if (named.empty()) {
    const bool may_be_remote = repository_ && !find_here(kIndex);
    if (find_here(kWeights) || (may_be_remote && repository_->missing_bytes(kWeights))) return {kWeights};
  }

  const auto index_path = named.empty() ? find(kIndex) : require(named);
  if (!index_path) {
    throw Error(
        "The model {} has no model.safetensors. LLM Explorer does not read pickled weights, such as pytorch_model.bin, "
        "since a pickle can run code. "
        "To convert them, load the model with transformers and call save_pretrained(), which writes safetensors.",
        source_);
  }
  const Json index = read_json_file(*index_path);
  std::set<std::string> shards;
  const Fields fields(index, index_path->string());
  for (const Json& shard : fields.get("weight_map")) {
    if (!shard.is_string() || !is_plain_file_name(shard.get<std::string>())) {
      throw Error("{} lists {:.80}, which is not a file of the model's own folder.", index_path->string(),
                  shard.dump());
    }
    shards.insert(shard.get<std::string>());
  }
  return {shards.begin(), shards.end()};
}

std::uint64_t ModelFiles::bytes_to_download() {
  if (!repository_) return 0;
  HubRepository& repository = *repository_;
  std::uint64_t bytes = 0;
  for (const std::string& name : weight_files()) bytes += repository.missing_bytes(name).value_or(0);
  return bytes;
}

TensorIndex ModelFiles::open_tensors() {
  if (!unchecked_.empty() && bytes_to_download() > 0)
    throw Error("Cannot download {} of {}, so the model could misread a text. Try again later.", unchecked_[0],
                source_);
  TensorIndex tensors;
  for (const std::string& name : weight_files()) {
    TensorIndex shard = open_safetensors(require(name));
    tensors.merge(shard);
    if (shard.empty()) continue;
    const StoredTensor& twice = shard.begin()->second;
    throw Error("The tensor {} is in both {} and {}. Copy or download the model again.", twice.name,
                tensors.at(twice.name).file->name(), twice.file->name());
  }
  return tensors;
}

}  // namespace llmx
