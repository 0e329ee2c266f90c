#include "core/base/error.hpp"
#include "core/families/family.hpp"
#include "core/families/model_files.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/lab/weights/head_edits.hpp"
#include "core/model/directions.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx {
namespace {

/// For each head that is changed, what its band of W^O is multiplied by, from the left: [d_k, d_k].
using BandFactors = std::map<HeadId, Matrix>;

BandFactors band_factors(const Transformer& model, const Interventions& interventions) {
  BandFactors factors;
  const auto factor_of = [&](const HeadId& head) -> Matrix& {
    return factors.try_emplace(head, Matrix::Identity(model.config.d_k, model.config.d_k)).first->second;
  };
  for (const Edit& edit : interventions.edits) {
    const std::optional<HeadId> head = edit.site.head();
    if (!head || edit.site.hook != Hook::direction || !edit.is_gain())
      throw Error("A checkpoint can hold the gains of heads and directions, but no edit of {}. Take that out.",
                  edit.site.name());
    const HeadDirections& own = directions_of(model, *head);
    const Eigen::VectorXf along = factor_of(*head).lazyProduct(own.reads.col(edit.site.direction));
    factor_of(*head) += (edit.scale - 1) * along.lazyProduct(own.writes.row(edit.site.direction));
  }
  for (const auto& [head, gain] : interventions.gains()) factor_of(head) *= gain;
  return factors;
}

void write_sandbox(Model model, const BandFactors& factors, ThreadPool& pool, const fs::path& folder) {
  const Config config = model.config();
  Parameters parameters = unpack(*model.transformer);
  for (const auto& [head, factor] : factors) {
    auto band =
        parameters.blocks[head.block].attention.output.weight.middleRows(config.head_offset(head.index), config.d_k);
    band = product(factor, band, pool);
  }
  model.transformer = share(pack(config, parameters));
  sandbox::save_model(model, folder);
}

void write_weights(const Family& family, Config config, const TensorIndex& tensors, const BandFactors& factors,
                   const fs::path& path, const Compute& compute) {
  SafetensorsWriter::Layout layout;
  for (const auto& [name, tensor] : tensors) {
    // The others are masks and counters, which transformers makes itself.
    if (tensor.dtype == "F32" || tensor.dtype == "F16" || tensor.dtype == "BF16")
      layout.emplace_back(name, tensor.shape);
  }
  const TensorLocator locate = family.locator(config, tensors);
  SafetensorsWriter writer(path, layout);
  for (const auto& [name, shape] : layout) {
    throw_if_cancelled(compute.stop);
    Matrix values = tensors.at(name).read();
    for (const auto& [head, factor] : factors) {
      const TensorLocation location = locate({config.layer_of(head), "attention.output.weight", TensorRole::weight,
                                              config.concat_width(), config.d_model});
      if (location.name != name) continue;
      const Index first = config.head_offset(head.index);
      if (location.transposed) {
        values.middleCols(first, config.d_k) =
            product_with_transpose(values.middleCols(first, config.d_k), factor, compute.pool);
      } else {
        values.middleRows(first, config.d_k) = product(factor, values.middleRows(first, config.d_k), compute.pool);
      }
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

void write_pretrained(const Model& model, const BandFactors& factors, const fs::path& folder, const HubSettings& hub,
                      const Compute& compute) {
  ModelFiles files(model.name, hub, {}, compute.stop, model.revision);
  Json config = read_python_json_file(files.require("config.json"));
  write_weights(family_of(Fields(config, model.name), model.name), model.config(), files.open_tensors(), factors,
                folder / "model.safetensors", compute);
  config.erase("torch_dtype");
  for (Json& part : config) {  // such as the text part of a model that also sees
    for (const char* key : {"torch_dtype", "dtype"}) {
      if (part.is_object()) part.erase(key);
    }
  }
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
  const BandFactors factors = band_factors(*model.transformer, interventions);
  if (model.worked) throw Error("The worked model has no checkpoint. Save it in a scene, from the window.");
  if (!model.config().output_projection && !factors.empty())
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
    model.sandbox ? write_sandbox(model, factors, compute.pool, partial)
                  : write_pretrained(model, factors, partial, hub, compute);
    move_into_place(partial, target, folder);
  } catch (...) {
    fs::remove_all(partial, error);
    throw;
  }
}

}  // namespace llmx
