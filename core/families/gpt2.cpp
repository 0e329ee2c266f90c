#include "core/families/family.hpp"

#include <fmt/format.h>

#include "core/text/subword_model.hpp"

namespace llmx::gpt2 {
namespace {

/// Q, K and V are stored side by side in c_attn. Weights are [in, out], as ours are.
TensorLocation locate_part(const std::string& part, Index width) {
  const std::map<std::string, TensorLocation> locations = {
      {"attention_norm", {"ln_1"}},
      {"attention.query", {"attn.c_attn", false, 0, width, 3 * width}},
      {"attention.key", {"attn.c_attn", false, width, width, 3 * width}},
      {"attention.value", {"attn.c_attn", false, 2 * width, width, 3 * width}},
      {"attention.output", {"attn.c_proj"}},
      {"feed_forward_norm", {"ln_2"}},
      {"widen", {"mlp.c_fc"}},
      {"narrow", {"mlp.c_proj"}},
      {"final_norm", {"ln_f"}}};
  return locations.at(part.substr(0, part.rfind('.')));
}

}  // namespace

Config read_config(const Fields& config) {
  Config result;
  const char* width_key = key_or_alias(config, "n_embd", "hidden_size");
  const char* heads_key = key_or_alias(config, "n_head", "num_attention_heads");
  const LayerConfig layer{
      .scale_by_d_k = config.flag("scale_attn_weights", true),
      .scale_by_layer = config.flag("scale_attn_by_inverse_layer_idx", false),
      .activation = read_activation(config, "activation_function", config.text("activation_function", "gelu_new"))};
  result.layers.assign(config.integer(key_or_alias(config, "n_layer", "num_hidden_layers"), 1, kMostLayers, 12), layer);
  result.d_model = config.integer(width_key, 1, kWidestLayer, 768);
  result.heads = config.integer(heads_key, 1, kMostHeadsInALayer, 12);
  result.d_k = even_head_width(config, heads_key, width_key, result);
  result.d_ff = config.integer("n_inner", 1, 4 * kWidestLayer, 4 * result.d_model);
  result.vocabulary = config.integer("vocab_size", 1, kVocabularyLimit, 50257);
  result.context =
      config.integer(key_or_alias(config, "n_positions", "max_position_embeddings"), 1, kWidestLayer, 1024);
  result.norm_epsilon = config.real("layer_norm_epsilon", 0, 1, 1e-5);
  result.tied_embeddings = config.flag("tie_word_embeddings", true);
  if (architecture_of(config).starts_with("GPT2For")) result.output = Output::none;  // a head for another task
  return result;
}

TensorLocator locator(Config& config, const TensorIndex& tensors) {
  const std::string prefix = tensors.contains("transformer.wpe.weight") ? "transformer." : "";
  if (has_own_output_matrix(tensors, "lm_head.weight", prefix + "wte.weight")) config.tied_embeddings = false;
  // Of two tied tensors, a writer may keep either.
  const bool only_head = !tensors.contains(prefix + "wte.weight") && tensors.contains("lm_head.weight");
  return [=](const TensorSpec& spec) -> TensorLocation {
    if (spec.role == TensorRole::embedding) return {only_head ? "lm_head.weight" : prefix + "wte.weight", true};
    if (spec.role == TensorRole::unembedding) return {"lm_head.weight", true};
    if (spec.role == TensorRole::table) return {prefix + "wpe.weight"};
    TensorLocation location = locate_part(spec.part, spec.cols);
    location.name = prefix + (spec.layer < 0 ? "" : fmt::format("h.{}.", spec.layer)) + location.name +
                    (spec.role == TensorRole::bias ? ".bias" : ".weight");
    return location;
  };
}

}  // namespace llmx::gpt2
