#include "core/families/model_files.hpp"

#include <set>

#include "core/error.hpp"
#include "core/io/json.hpp"
#include "core/system.hpp"

namespace llmx {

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
  if (repository_) return repository_->fetch(name);
  return is_file(folder_ / name) ? std::optional(folder_ / name) : std::nullopt;
}

fs::path ModelFiles::require(const std::string& name) {
  if (auto path = find(name)) return *path;
  throw Error("The model {} has no {}. A checkpoint needs config.json, model.safetensors and tokenizer.json.", source_,
              name);
}

TensorIndex ModelFiles::open_tensors() {
  const std::string index_name = "model.safetensors.index.json";
  const bool known_sharded = repository_ && repository_->cached(index_name);
  if (const auto whole = known_sharded ? std::nullopt : find("model.safetensors")) return open_safetensors(*whole);

  const auto index_path = find(index_name);
  if (!index_path) {
    throw Error(
        "The model {} has no model.safetensors. If its weights are a .bin file, load them with transformers "
        "and call save_pretrained(), which writes safetensors.",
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
  TensorIndex tensors;
  for (const std::string& shard : shards) tensors.merge(open_safetensors(require(shard)));
  return tensors;
}

}  // namespace llmx
