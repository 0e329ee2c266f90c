#include "core/families/gpt2.hpp"

#include "core/error.hpp"
#include "core/text/speller.hpp"

namespace llmx::gpt2 {
namespace {

Activation read_activation(const Fields& config) {
  const std::string name = config.text("activation_function", "gelu_new");
  if (name == "gelu_new" || name == "gelu_pytorch_tanh" || name == "gelu_fast") return Activation::gelu_tanh;
  if (name == "gelu") return Activation::gelu_exact;
  if (name == "relu") return Activation::relu;
  if (name == "silu" || name == "swish") return Activation::silu;
  config.reject("activation_function", "one that LLM Explorer implements: gelu_new, gelu, relu or silu");
}

/// Q, K and V are stored side by side in c_attn. Weights are [in, out], as ours are.
TensorLocation locate_part(const std::string& part) {
  const std::map<std::string, TensorLocation> locations = {{"attention_norm", {"ln_1"}},
                                                           {"attention.query", {"attn.c_attn", false, 0, 3}},
                                                           {"attention.key", {"attn.c_attn", false, 1, 3}},
                                                           {"attention.value", {"attn.c_attn", false, 2, 3}},
                                                           {"attention.output", {"attn.c_proj"}},
                                                           {"feed_forward_norm", {"ln_2"}},
                                                           {"widen", {"mlp.c_fc"}},
                                                           {"narrow", {"mlp.c_proj"}},
                                                           {"final_norm", {"ln_f"}}};
  return locations.at(part.substr(0, part.rfind('.')));
}

}  // namespace

Config read_config(const Fields& config) {
  constexpr int kWidest = 1 << 20;
  if (config.flag("add_cross_attention", false)) config.reject("add_cross_attention", "false");
  if (config.has("pruned_heads") && !config.get("pruned_heads").empty()) config.reject("pruned_heads", "empty");

  Config result;
  result.layers = config.integer("n_layer", 1, 1024, 12);
  result.d_model = config.integer("n_embd", 1, kWidest, 768);
  result.heads = config.integer("n_head", 1, 1024, 12);
  if (result.d_model % result.heads != 0) {
    throw Error("{}: n_head ({}) must divide n_embd ({}).", config.source(), result.heads, result.d_model);
  }
  result.d_k = result.d_model / result.heads;
  result.d_ff = config.integer("n_inner", 1, 4 * kWidest, 4 * result.d_model);
  result.vocabulary = config.integer("vocab_size", 1, kVocabularyLimit, 50257);
  result.context = config.integer("n_positions", 1, kWidest, 1024);
  result.activation = read_activation(config);
  result.norm_epsilon = static_cast<float>(config.number("layer_norm_epsilon", 0, 1, 1e-5));
  result.scale_by_d_k = config.flag("scale_attn_weights", true);
  result.scale_by_layer = config.flag("scale_attn_by_inverse_layer_idx", false);
  result.tied_embeddings = config.flag("tie_word_embeddings", true);
  return result;
}

TensorLocator locator(const TensorIndex& tensors) {
  const std::string prefix = tensors.contains("transformer.wpe.weight") ? "transformer." : "";
  // Of two tied tensors, a writer may keep either.
  const bool only_head = !tensors.contains(prefix + "wte.weight") && tensors.contains("lm_head.weight");
  return [=](const TensorSpec& spec) -> TensorLocation {
    if (spec.role == TensorRole::embedding) return {only_head ? "lm_head.weight" : prefix + "wte.weight", true};
    if (spec.role == TensorRole::unembedding) return {"lm_head.weight", true};
    if (spec.role == TensorRole::positions) return {prefix + "wpe.weight"};
    TensorLocation location = locate_part(spec.part);
    location.name = prefix + (spec.layer < 0 ? "" : fmt::format("h.{}.", spec.layer)) + location.name +
                    (spec.role == TensorRole::bias ? ".bias" : ".weight");
    return location;
  };
}

}  // namespace llmx::gpt2
