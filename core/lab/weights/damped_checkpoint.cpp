#include "core/base/error.hpp"
#include "core/families/family.hpp"
#include "core/families/model_files.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/lab/weights/head_edits.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx {
namespace {

void write_sandbox(Model model, const Gains& gains, const fs::path& folder) {
  const Config config = model.config();
  Parameters parameters = unpack(*model.transformer);
  for (const auto& [head, gain] : gains)
    parameters.blocks[head.block].attention.output.weight.middleRows(config.head_offset(head.index), config.d_k) *=
        gain;
  model.transformer = share(pack(config, parameters));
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

/// With no network, those that are here.
void copy_tokenizer_files(ModelFiles& files, const fs::path& folder) {
  const auto copy = [&](const fs::path& from, const fs::path& name) {
    make_folders((folder / name).parent_path());
    write_atomically(folder / name, File(from, File::Mode::read).read_all(kJsonFileLimit));
  };
  for (const char* name :
       {"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "vocab.txt",
        "vocab.json", "merges.txt", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "chat_template.jinja",
        "chat_template.json", "generation_config.json"}) {
    if (const auto path = files.find_optional(name)) copy(*path, name);
  }
  const fs::path templates = "additional_chat_templates";
  std::error_code absent;
  for (const auto& item : fs::directory_iterator(files.require("config.json").parent_path() / templates, absent)) {
    if (is_file(item)) copy(item, templates / item.path().filename());
  }
}

void write_pretrained(const Model& model, const Gains& gains, const fs::path& folder, const HubSettings& hub,
                      const std::stop_token& stop) {
  ModelFiles files(model.name, hub, {}, stop, model.revision);
  Json config = read_python_json_file(files.require("config.json"));
  write_weights(family_of(Fields(config, model.name)), model.config(), files.open_tensors(), gains,
                folder / "model.safetensors", stop);
  config.erase("torch_dtype");
  config.erase("transformers_weights");
  config["dtype"] = "float32";
  write_atomically(folder / "config.json", config.dump(2) + '\n');
  copy_tokenizer_files(files, folder);
}

}  // namespace

void save_damped(const Model& model, const Interventions& interventions, const fs::path& folder, const HubSettings& hub,
                 const Compute& compute) {
  interventions.check(model.config());
  if (interventions.switches != Switches())
    throw Error("A checkpoint can hold gains, but no switches. Switch them back on.");
  if (!interventions.edits.empty())
    throw Error("A checkpoint can hold the gains of heads, but no edit of {}. Take that out.",
                interventions.edits[0].site.name());
  if (model.worked) throw Error("The worked model has no checkpoint. Save it in a scene, from the window.");
  if (!model.config().output_projection && !interventions.gains().empty())
    throw Error("This model has no output projection to hold its gains.");
  std::error_code error;
  const fs::path target = resolved_path(folder);
  if (fs::exists(target, error) && (!is_folder(target) || !fs::is_empty(target, error)))
    throw Error("{} exists already. Give a new or an empty folder.", folder.string());

  const fs::path partial = prepare_partial_path(target);
  make_folders(partial);
  const File lock(partial, File::Mode::read);
  lock.try_lock();
  try {
    model.sandbox ? write_sandbox(model, interventions.gains(), partial)
                  : write_pretrained(model, interventions.gains(), partial, hub, compute.stop);
    move_into_place(partial, target, folder);
  } catch (...) {
    fs::remove_all(partial, error);
    throw;
  }
}

}  // namespace llmx
