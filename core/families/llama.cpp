#include "core/families/family.hpp"
#include "core/text/subword_model.hpp"

namespace llmx::llama {
namespace {

void refuse_other_attention(const Fields& config) {
  if (config.flag("use_sliding_window", false)) config.reject("use_sliding_window", "false");
  if (config.flag("rope_interleaved", false)) config.reject("rope_interleaved", "false");
  for (const std::string& type : config.has("layer_types") ? config.texts("layer_types") : std::vector<std::string>()) {
    if (type != "full_attention") config.reject("layer_types", "full_attention throughout");
  }
}

}  // namespace

Config read_config(const Fields& config) {
  refuse_other_attention(config);
  const std::string type = config.text("model_type");
  const bool is_llama = type == "llama";
  const bool attention_bias = type != "qwen2" && config.flag("attention_bias", false);
  Config result{.d_model = config.integer("hidden_size", 1, kWidestLayer, 4096),
                .heads = config.integer("num_attention_heads", 1, kMostHeadsInALayer, 32),
                .d_ff = config.integer("intermediate_size", 1, kWidestLayer, is_llama ? 11008 : 22016),
                .vocabulary = config.integer("vocab_size", 1, kVocabularyLimit, is_llama ? 32000 : 151936),
                .context = config.integer("max_position_embeddings", 1, kLongestContext, is_llama ? 2048 : 32768),
                .norm_epsilon = config.real("rms_norm_eps", 0, 1, 1e-6),
                .rms_norm = true,
                .tied_embeddings = config.flag("tie_word_embeddings", false)};
  result.d_k = config.integer("head_dim", 2, kWidestHead, type == "qwen3" ? 128 : result.d_model / result.heads);
  const LayerConfig layer{.rotation = read_rotation(config, result),
                          .head_norms = type == "qwen3",
                          .qkv_bias = attention_bias || type == "qwen2",
                          .output_bias = attention_bias,
                          .activation = read_activation(config, "hidden_act", config.text("hidden_act", "silu")),
                          .gated = true,
                          .feed_forward_bias = is_llama && config.flag("mlp_bias", false)};
  result.layers.assign(config.integer("num_hidden_layers", 1, kMostLayers, 32), layer);
  if (2 * result.turned_pairs(0) < result.d_k) config.reject("partial_rotary_factor", "1");
  const int key_heads = config.integer("num_key_value_heads", 1, result.heads, result.heads);
  if (result.heads % key_heads != 0) config.reject("num_key_value_heads", "a divisor of num_attention_heads");
  result.heads_per_key = result.heads / key_heads;

  const std::string architecture = architecture_of(config);
  const bool is_bare = architecture.ends_with("Model");
  if (is_bare ? !result.tied_embeddings : !architecture.empty() && !architecture.ends_with("ForCausalLM"))
    result.output = Output::none;
  return result;
}

TensorLocator locator(Config& config, const TensorIndex& tensors) {
  const std::string model = tensors.contains("norm.weight") ? "" : "model.";
  const std::string layer = model + "layers.{}.";
  if (has_own_output_matrix(tensors, "lm_head.weight", model + "embed_tokens.weight")) config.tied_embeddings = false;
  Modules modules = {{"embedding", {model + "embed_tokens"}},
                     {"attention_norm", {layer + "input_layernorm"}},
                     {"attention.query", {layer + "self_attn.q_proj"}},
                     {"attention.key", {layer + "self_attn.k_proj"}},
                     {"attention.value", {layer + "self_attn.v_proj"}},
                     {"attention.query_norm", {layer + "self_attn.q_norm"}},
                     {"attention.key_norm", {layer + "self_attn.k_norm"}},
                     {"attention.output", {layer + "self_attn.o_proj"}},
                     {"feed_forward_norm", {layer + "post_attention_layernorm"}},
                     {"widen", {layer + "mlp.gate_proj"}},
                     {"widen_linear", {layer + "mlp.up_proj"}},
                     {"narrow", {layer + "mlp.down_proj"}},
                     {"final_norm", {model + "norm"}},
                     {"unembedding", {"lm_head"}}};
  if (config.tied_embeddings) modules["embedding"].emplace_back("lm_head");
  return [modules, &tensors](const TensorSpec& spec) { return locate_in(modules, tensors, spec, spec.layer); };
}

}  // namespace llmx::llama
