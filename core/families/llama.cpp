#include "core/base/error.hpp"
#include "core/families/family.hpp"
#include "core/families/rotation.hpp"
#include "core/text/subword_model.hpp"

namespace llmx::llama {
namespace {

Usual usual_for(const std::string& type) {
  if (type == "llama") return {};
  if (type == "mistral") return {.key_heads = 8, .d_ff = 14336, .context = 131072};
  return {.d_k = type == "qwen3" ? 128 : 0, .d_ff = 22016, .vocabulary = 151936, .context = 32768};
}

}  // namespace

Config read_block(const Fields& config, const Usual& usual) {
  if (config.flag("rope_interleaved", false)) config.reject("rope_interleaved", "false");
  Config result{.d_model = config.integer("hidden_size", 1, kWidestLayer, usual.d_model),
                .heads = config.integer("num_attention_heads", 1, kMostHeadsInALayer, usual.heads),
                .d_ff = config.integer("intermediate_size", 1, kWidestLayer, usual.d_ff),
                .vocabulary = config.integer("vocab_size", 1, kVocabularyLimit, usual.vocabulary),
                .context = config.integer("max_position_embeddings", 1, kLongestContext, usual.context),
                .norm_epsilon = config.real("rms_norm_eps", 0, 1, usual.norm_epsilon),
                .rms_norm = true,
                .tied_embeddings = config.flag("tie_word_embeddings", usual.tied_embeddings)};
  result.d_k = config.integer("head_dim", 2, kWidestHead, usual.d_k > 0 ? usual.d_k : result.d_model / result.heads);
  const bool is_grouped = usual.key_heads > 0 && !config.is_null("num_key_value_heads");
  const int key_heads =
      config.integer("num_key_value_heads", 1, result.heads, is_grouped ? usual.key_heads : result.heads);
  if (result.heads % key_heads != 0)
    throw Error("{}: num_key_value_heads ({}) must divide num_attention_heads ({}).", config.source(), key_heads,
                result.heads);
  result.heads_per_key = result.heads / key_heads;

  const bool has_bias = config.flag("attention_bias", false);
  const LayerConfig layer{
      .qkv_bias = has_bias,
      .output_bias = has_bias,
      .activation = read_activation(config, usual.activation_key, config.text(usual.activation_key, usual.activation)),
      .gated = true,
      .feed_forward_bias = false};
  result.layers.assign(config.integer("num_hidden_layers", 1, kMostLayers, usual.layers), layer);

  const std::string architecture = architecture_of(config);
  const bool is_bare = architecture.ends_with("Model");
  const bool writes =
      architecture.empty() || architecture.ends_with("ForCausalLM") || architecture.ends_with("Generation");
  if (is_bare ? !result.tied_embeddings : !writes) result.output = Output::none;
  return result;
}

void read_whole_rotation(const Fields& config, Config& result) {
  const Rotation rotation = read_rotation(config, result);
  if (rotation.unturned > 0)
    throw Error("{}: this family turns the whole of each head. Take out partial_rotary_factor.", config.source());
  for (LayerConfig& layer : result.layers) layer.rotation = rotation;
}

Config read_config(const Fields& config) {
  const std::string type = config.text("model_type");
  Config result = read_block(config, usual_for(type));
  read_whole_rotation(config, result);
  for (LayerConfig& layer : result.layers) {
    layer.head_norms = type == "qwen3";
    layer.feed_forward_bias = type == "llama" && config.flag("mlp_bias", false);
    if (type == "qwen2" || type == "mistral")
      std::tie(layer.qkv_bias, layer.output_bias) = std::pair(type == "qwen2", false);
  }
  const bool slides = type == "mistral" || (type != "llama" && config.flag("use_sliding_window", false));
  const int first_sliding = type.starts_with("qwen") ? config.integer("max_window_layers", 0, kLargestInt, 28) : 0;
  read_windows(config, slides ? window_in(config, 4096) : 0, [&](int layer) { return layer >= first_sliding; }, result);
  return result;
}

Modules modules_of(Config& config, const TensorIndex& tensors, const std::vector<std::string>& prefixes) {
  const std::string last_norm = "norm.weight";
  std::string model =
      first_present(tensors, mapped(prefixes, [&](const std::string& each) { return each + last_norm; }));
  model.resize(model.size() - last_norm.size());
  const std::string layer = model + "layers.{}.";
  const std::string head = model.starts_with("language_model.") ? "language_model.lm_head" : "lm_head";
  if (has_own_output_matrix(tensors, head + ".weight", model + "embed_tokens.weight")) config.tied_embeddings = false;
  Modules modules = {
      {"embedding", {model + "embed_tokens"}},
      {"layer", {layer}},
      {"attention_norm", {layer + "input_layernorm"}},
      {"attention.query", {layer + "self_attn.q_proj"}},
      {"attention.key", {layer + "self_attn.k_proj"}},
      {"attention.value", {layer + "self_attn.v_proj"}},
      {"attention.query_norm", {layer + "self_attn.q_norm"}},
      {"attention.key_norm", {layer + "self_attn.k_norm"}},
      {"attention.output", {layer + "self_attn.o_proj"}},
      {"attention_output_norm", {layer + "post_attention_layernorm"}},
      // One name serves for the norm after attention, or where there is none, for the next.
      {"feed_forward_norm",
       {layer + (config.layers[0].norms_output ? "pre_feedforward_layernorm" : "post_attention_layernorm")}},
      {"router", {layer + "mlp.gate"}},
      {"widen", {layer + "mlp.gate_proj"}},
      {"widen_linear", {layer + "mlp.up_proj"}},
      {"narrow", {layer + "mlp.down_proj"}},
      {"feed_forward_output_norm", {layer + "post_feedforward_layernorm"}},
      {"final_norm", {model + "norm"}},
      {"unembedding", {head}}};
  if (config.tied_embeddings) modules["embedding"].push_back(head);
  return modules;
}

TensorLocator locator(Config& config, const TensorIndex& tensors) {
  return [modules = modules_of(config, tensors), &tensors](const TensorSpec& spec) {
    return locate_in(modules, tensors, spec, spec.layer);
  };
}

}  // namespace llmx::llama
