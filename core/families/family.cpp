#include "core/families/family.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include "core/base/error.hpp"
#include "core/families/sandbox_format.hpp"

namespace llmx {
namespace {

TensorLocator sandbox_locator(Config& /*config*/, const TensorIndex& /*tensors*/) { return sandbox::locate_tensor; }

constexpr std::array<Family, 11> kFamilies = {{{"gpt2", gpt2::read_config, gpt2::locator},
                                               {"bert", bert::read_config, bert::locator},
                                               {"distilbert", bert::read_distilled_config, bert::distilled_locator},
                                               {"roberta", bert::read_roberta_config, bert::locator},
                                               {"xlm-roberta", bert::read_roberta_config, bert::locator},
                                               {"t5", t5::read_config, t5::locator},
                                               {"llama", llama::read_config, llama::locator},
                                               {"qwen2", llama::read_config, llama::locator},
                                               {"qwen3", llama::read_config, llama::locator},
                                               {"gpt_neox", gpt_neox::read_config, gpt_neox::locator},
                                               {sandbox::kModelType, sandbox::read_config, sandbox_locator}}};

}  // namespace

const Family* find_family(std::string_view model_type) {
  const auto found = std::ranges::find(kFamilies, model_type, &Family::model_type);
  return found == kFamilies.end() ? nullptr : &*found;
}

const Family& family_of(const Fields& config) {
  const Family* family = find_family(config.text("model_type"));
  if (family == nullptr) {
    std::vector<std::string_view> types = mapped(std::span(kFamilies).first(kFamilies.size() - 1), &Family::model_type);
    throw Error("{} is of the type \"{:.80}\", which LLM Explorer cannot run. Choose a model of one of these: {}.",
                config.source(), config.text("model_type"), fmt::join(types, ", "));
  }
  for (const auto& [key, advice] :
       {std::pair{"quantization_config", "absent. Choose the model that it was quantised from"},
        {"auto_map", "absent: it names code of the model's own, which LLM Explorer does not run"},
        {"pruned_heads", "empty"}}) {
    if (config.has(key) && !config.get(key).empty()) config.reject(key, advice);
  }
  if (config.flag("add_cross_attention", false)) config.reject("add_cross_attention", "false");
  const bool is_encoder = family->model_type.ends_with("bert") || family->model_type.ends_with("berta");
  if (config.flag("is_causal", !is_encoder) == is_encoder) config.reject("is_causal", is_encoder ? "false" : "true");
  return *family;
}

const char* key_or_alias(const Fields& config, const char* key, const char* alias) {
  return config.has(alias) ? alias : key;
}

std::string architecture_of(const Fields& config) {
  return !config.has("architectures") || config.array("architectures").empty() ? "" : config.texts("architectures")[0];
}

Activation read_activation(const Fields& config, const char* key, const std::string& name) {
  if (name == "gelu_new" || name == "gelu_pytorch_tanh" || name == "gelu_fast") return Activation::gelu_tanh;
  if (name == "gelu") return Activation::gelu_exact;
  if (name == "relu") return Activation::relu;
  if (name == "silu" || name == "swish") return Activation::silu;
  config.reject(key, "one that LLM Explorer implements: gelu_new, gelu, relu or silu");
}

int even_head_width(const Fields& config, const char* heads_key, const char* width_key, const Config& sizes) {
  if (sizes.d_model % sizes.heads == 0) return sizes.d_model / sizes.heads;
  throw Error("{}: {} ({}) must divide {} ({}).", config.source(), heads_key, sizes.heads, width_key, sizes.d_model);
}

Rotation read_rotation(const Fields& config, const Config& sizes, double base, double turned_share) {
  Rotation rotation;
  // transformers 5 gathers in rope_parameters what earlier versions keep in rope_scaling, and beside it.
  const char* key =
      config.has("rope_scaling") && !config.get("rope_scaling").empty() ? "rope_scaling" : "rope_parameters";
  const Fields rope = config.has(key) ? config.object(key) : config;
  for (const Fields* fields : {&config, &rope}) {
    base = fields->number("rope_theta", 1, 1e30, base);
    turned_share = fields->number("partial_rotary_factor", 0, 1, turned_share);
  }
  const auto turned = static_cast<int>(sizes.d_k * turned_share);
  if (turned == 0 || turned % 2 != 0) {
    throw Error(
        "{}: {} of a head's {} columns are turned, and rotary positions need an even width. Check head_dim and the "
        "share that is turned.",
        config.source(), turned, sizes.d_k);
  }
  rotation.base = static_cast<float>(base);
  rotation.unturned = sizes.d_k - turned;
  if (!config.has(key)) return rotation;

  const char* type_key = rope.has("rope_type") ? "rope_type" : "type";
  const std::string type = rope.text(type_key, "default");
  if (type == "default") return rotation;
  if (type != "llama3") rope.reject(type_key, "one that LLM Explorer implements: default or llama3");
  rotation.factor = rope.real("factor", 1, 1e6);
  rotation.slow = rope.real("low_freq_factor", 0, 1e6);
  rotation.fast = rope.real("high_freq_factor", 0, 1e6);
  if (rotation.fast <= rotation.slow) rope.reject("high_freq_factor", "above low_freq_factor");
  rotation.trained_context = rope.integer("original_max_position_embeddings", 1, kLongestContext, sizes.context);
  return rotation;
}

TensorLocation locate_in(const Modules& modules, const TensorIndex& tensors, const TensorSpec& spec, int block) {
  const bool is_bias = spec.role == TensorRole::bias;
  const bool transposed = !is_bias && spec.role != TensorRole::norm_scale && spec.role != TensorRole::table;
  std::vector<std::string> names;
  for (const std::string& module : modules.at(spec.part.substr(0, spec.part.rfind('.')))) {
    // Norms that came from TensorFlow keep its names.
    for (const char* ending : {is_bias ? ".bias" : ".weight", is_bias ? ".beta" : ".gamma"})
      names.push_back(fmt::format(fmt::runtime(module), block) + ending);
  }
  return {first_present(tensors, names), transposed};
}

std::string first_present(const TensorIndex& tensors, const std::vector<std::string>& names) {
  const auto found = std::ranges::find_if(names, [&](const std::string& name) { return tensors.contains(name); });
  return found == names.end() ? names.front() : *found;
}

bool has_own_output_matrix(const TensorIndex& tensors, const std::string& output, const std::string& embedding) {
  if (!tensors.contains(output) || !tensors.contains(embedding)) return false;
  const StoredTensor& first = tensors.at(output);
  const StoredTensor& second = tensors.at(embedding);
  if (first.shape != second.shape || first.dtype != second.dtype) return true;
  constexpr Index kPieceBytes = 256 << 10;
  const Index bytes = first.size() * bytes_per_value(first.precision());
  std::string ours;
  std::string theirs;
  for (Index done = 0; done < bytes && ours == theirs; done += kPieceBytes) {
    for (const auto& [tensor, piece] : {std::pair{&first, &ours}, {&second, &theirs}}) {
      piece->resize(std::min(kPieceBytes, bytes - done));
      tensor->file->read(tensor->offset + done, std::as_writable_bytes(std::span(*piece)));
    }
  }
  return ours != theirs;
}

}  // namespace llmx
