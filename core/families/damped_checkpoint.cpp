#include "core/families/damped_checkpoint.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/families/family.hpp"
#include "core/families/model_files.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "core/system.hpp"

namespace llmx {
namespace {

void write_sandbox(Model model, const Gains& gains, const fs::path& folder) {
  const Config config = model.config();
  Parameters parameters = unpack(*model.transformer);
  for (const auto& [head, gain] : gains)
    parameters.blocks[head.block].attention.output.weight.middleRows(config.head_offset(head.index), config.d_k) *=
        gain;
  model.transformer = std::make_shared<const Transformer>(pack(config, parameters));
  sandbox::save_model(model, sandbox::describe_tokenizer(), folder);
}

void write_weights(const Family& family, Config config, const TensorIndex& tensors, const Gains& gains,
                   const fs::path& path, const std::stop_token& stop) {
  SafetensorsWriter::Layout layout;
  for (const auto& [name, tensor] : tensors) {
    // The others are masks and counters, which transformers makes itself.
    if (tensor.dtype == "F32" || tensor.dtype == "F16" || tensor.dtype == "BF16")
      layout.emplace_back(name, tensor.shape);
  }
  const TensorLocator locate = family.locator(config, tensors);
  SafetensorsWriter writer(path, layout);
  for (const auto& [name, shape] : layout) {
    throw_if_cancelled(stop);
    Matrix values = tensors.at(name).read();
    for (const auto& [head, gain] : gains) {
      const TensorLocation location = locate({config.layer_of(head), "attention.output.weight", TensorRole::weight,
                                              config.concat_width(), config.d_model});
      if (location.name != name) continue;
      const Index first = config.head_offset(head.index);
      (location.transposed ? values.block(0, first, values.rows(), config.d_k)
                           : values.block(first, 0, config.d_k, values.cols())) *= gain;
    }
    writer.write(name, values);
  }
  writer.commit();
}

void write_pretrained(const Model& model, const Gains& gains, const fs::path& folder, const HubSettings& hub,
                      const std::stop_token& stop) {
  ModelFiles files(model.name, hub, {}, stop, model.revision);
  Json config = read_json_file(files.require("config.json"));
  write_weights(family_of(Fields(config, model.name)), model.config(), files.open_tensors(), gains,
                folder / "model.safetensors", stop);
  config.erase("torch_dtype");
  config["dtype"] = "float32";
  write_atomically(folder / "config.json", config.dump(2) + '\n');
  for (const char* name :
       {"tokenizer.json", "vocab.txt", "tokenizer_config.json", "special_tokens_map.json", "generation_config.json"}) {
    std::optional<fs::path> path;
    try {
      path = files.find(name);
    } catch (const Error&) {
      continue;  // with no network, it is saved with what is here
    }
    if (path) write_atomically(folder / name, File(*path, File::Mode::read).read_all(kJsonFileLimit));
  }
}

}  // namespace

void save_damped(const Model& model, const Interventions& interventions, const fs::path& folder, const HubSettings& hub,
                 const Compute& compute) {
  interventions.check(model.config());
  if (interventions.switches != Switches())
    throw Error("A checkpoint can hold gains, but no switches. Switch them back on.");
  if (!model.config().output_projection && !interventions.gains().empty())
    throw Error("This model has no output projection to hold its gains.");
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(folder / "x"), error).parent_path();
  if (fs::exists(target, error) && (!is_folder(target) || !fs::is_empty(target, error)))
    throw Error("{} exists already. Give a new or an empty folder.", folder.string());

  const fs::path partial =
      target.parent_path() / fmt::format(".{:.100}.{}.partial", target.filename().string(), thread_number());
  make_folders(partial);
  try {
    model.sandbox ? write_sandbox(model, interventions.gains(), partial)
                  : write_pretrained(model, interventions.gains(), partial, hub, compute.stop);
    fs::rename(partial, target);
  } catch (...) {
    fs::remove_all(partial, error);
    throw;
  }
}

}  // namespace llmx
