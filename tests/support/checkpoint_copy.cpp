#include "tests/support/checkpoint_copy.hpp"

#include "core/base/json.hpp"

namespace llmx::testing {

CheckpointCopy::CheckpointCopy(const std::string& name) { fs::copy(fixture(name), path()); }

void CheckpointCopy::patch(const std::string& file, const std::string& changes) const {
  Json json = is_file(path() / file) ? read_json_file(path() / file) : Json::object();
  json.merge_patch(Json::parse(changes));
  write_atomically(path() / file, json.dump(), Durability::process);
}

void CheckpointCopy::edit_tensors(const std::function<void(Tensors&)>& edit) const {
  Tensors tensors;
  for (const auto& [name, stored] : open_safetensors(path() / "model.safetensors"))
    tensors[name] = {stored.shape, stored.read()};
  edit(tensors);
  SafetensorsWriter::Layout layout;
  for (const auto& [name, tensor] : tensors) layout.emplace_back(name, tensor.shape);
  SafetensorsWriter writer(path() / "model.safetensors", layout);
  for (const auto& [name, tensor] : tensors) writer.write(name, tensor.values);
  writer.commit();
}

}  // namespace llmx::testing
