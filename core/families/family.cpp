#include "core/families/family.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include "core/base/error.hpp"
#include "core/families/sandbox_format.hpp"

namespace llmx {
namespace {

TensorLocator sandbox_locator(Config& /*config*/, const TensorIndex& /*tensors*/) { return sandbox::locate_tensor; }

constexpr auto kFamilies = std::to_array<Family>(
    {{"gpt2", "openai-community/gpt2", gpt2::read_config, gpt2::locator},
     {"gpt_neox", "EleutherAI/pythia-70m", gpt_neox::read_config, gpt_neox::locator},
     {"llama", "HuggingFaceTB/SmolLM2-135M-Instruct", llama::read_config, llama::locator},
     {"mistral", "mistralai/Mistral-7B-v0.3", llama::read_config, llama::locator},
     {"qwen3", "Qwen/Qwen3-0.6B", llama::read_config, llama::locator},
     {"qwen2", "Qwen/Qwen2.5-0.5B", llama::read_config, llama::locator},
     {"qwen3_moe", "Qwen/Qwen3-30B-A3B", qwen3_moe::read_config, qwen3_moe::locator},
     {"gemma3_text", "google/gemma-3-270m-it", gemma::read_third_config, gemma::locator},
     {"gemma3", "google/gemma-3-4b-it", gemma::read_third_config, gemma::locator},
     {"gemma2", "google/gemma-2-2b-it", gemma::read_second_config, gemma::locator},
     {"olmo2", "allenai/OLMo-2-0425-1B-Instruct", olmo2::read_config, llama::locator},
     {"phi3", "microsoft/Phi-3-mini-4k-instruct", phi3::read_config, phi3::locator},
     {"bert", "google-bert/bert-base-uncased", bert::read_config, bert::locator},
     {"distilbert", "distilbert/distilbert-base-uncased", bert::read_distilled_config, bert::distilled_locator},
     {"roberta", "FacebookAI/roberta-base", bert::read_roberta_config, bert::locator},
     {"xlm-roberta", "FacebookAI/xlm-roberta-base", bert::read_roberta_config, bert::locator},
     {"modernbert", "answerdotai/ModernBERT-base", modernbert::read_config, modernbert::locator},
     {"t5", "google/flan-t5-small", t5::read_config, t5::locator},
     {sandbox::kModelType, "", sandbox::read_config, sandbox_locator}});
constexpr std::span kPublishedFamilies = std::span(kFamilies).first(kFamilies.size() - 1);

/// For a type that is not implemented: one that does the same job, and has the most of its name.
const Family& nearest_family(const Fields& config) {
  const std::string type = config.text("model_type");
  const auto shared_letters = [&](const Family& each) {
    return std::ranges::mismatch(type, each.model_type).in1 - type.begin();
  };
  const Family& namesake = *std::ranges::max_element(kPublishedFamilies, {}, shared_letters);
  const auto has_experts = [&](const char* key) { return config.has(key); };
  std::string_view nearest = shared_letters(namesake) >= 3 ? namesake.model_type : "llama";
  if (type.find("bert") != std::string::npos || architecture_of(config).ends_with("ForMaskedLM"))
    nearest = "modernbert";
  if (config.flag("is_encoder_decoder", false)) nearest = "t5";
  if (std::ranges::any_of(std::array{"num_experts", "num_local_experts", "n_routed_experts"}, has_experts))
    nearest = "qwen3_moe";
  return *std::ranges::find(kFamilies, nearest, &Family::model_type);
}

/// Microsoft's checkpoints still point to the code that transformers has since taken in, and runs in its place.
bool names_own_code(const Fields& config) {
  if (!config.has("auto_map") || config.get("auto_map").empty()) return false;
  return config.text("model_type") != "phi3" ||
         !config.object("auto_map").text("AutoModelForCausalLM", "").ends_with("modeling_phi3.Phi3ForCausalLM");
}

}  // namespace

const Family& family_of(const Fields& config, const std::string& name) {
  const auto family = std::ranges::find(kFamilies, config.text("model_type"), &Family::model_type);
  if (family == kFamilies.end()) {
    const Family& nearest = nearest_family(config);
    throw Error(
        "{} is of the type \"{:.80}\", which LLM Explorer cannot run. The nearest that works is {}, of the type {}. It "
        "runs these: {}.",
        name, config.text("model_type"), nearest.example, nearest.model_type,
        fmt::join(mapped(kPublishedFamilies, &Family::model_type), ", "));
  }
  if (names_own_code(config))
    config.reject("auto_map", "absent: it names code of the model's own, which LLM Explorer does not run");
  for (const auto& [key, advice] :
       {std::pair{"quantization_config", "absent. Choose the model that it was quantised from"},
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

void read_windows(const Fields& config, int window, const std::function<bool(int)>& slides, Config& result) {
  const std::vector<std::string> types =
      config.has("layer_types") ? config.texts("layer_types") : std::vector<std::string>();
  if (config.has("layer_types") && std::ssize(types) != result.depth())
    config.reject("layer_types", "a list with one entry for each layer");
  for (int layer = 0; layer < result.depth(); ++layer) {
    if (types.empty() ? !slides(layer) : types[layer] == "full_attention") continue;
    if (!types.empty() && (types[layer] != "sliding_attention" || window == 0))
      config.reject("layer_types", "a list of full_attention and, where there is a window, sliding_attention");
    result.layers[layer].window = window;
  }
}

int window_in(const Fields& config, int usual) {
  return config.is_null("sliding_window") ? 0 : config.integer("sliding_window", 1, kLargestInt, usual);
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

TensorLocation locate_fused(const Modules& modules, const TensorIndex& tensors, const TensorSpec& spec,
                            const Config& config) {
  const Index queries = config.concat_width(), keys = config.key_width(), neurons = config.d_ff;
  const std::map<std::string, std::pair<Index, Index>> parts = {
      {"attention.query", {0, queries + 2 * keys}},
      {"attention.key", {queries, queries + 2 * keys}},
      {"attention.value", {queries + keys, queries + 2 * keys}},
      {"widen", {0, 2 * neurons}},
      {"widen_linear", {neurons, 2 * neurons}}};
  TensorLocation location = locate_in(modules, tensors, spec, spec.layer);
  const auto part = parts.find(spec.part.substr(0, spec.part.rfind('.')));
  if (part == parts.end()) return location;
  return {location.name, location.transposed, part->second.first, spec.cols, part->second.second};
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
