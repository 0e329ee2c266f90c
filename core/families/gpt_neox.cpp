#include "core/families/family.hpp"
#include "core/families/rotation.hpp"
#include "core/text/subword_model.hpp"

namespace llmx::gpt_neox {

Config read_config(const Fields& config) {
  const bool attention_bias = config.flag("attention_bias", true);
  Config result{.d_model = config.integer("hidden_size", 1, kWidestLayer, 6144),
                .heads = config.integer("num_attention_heads", 1, kMostHeadsInALayer, 64),
                .d_ff = config.integer("intermediate_size", 1, kWidestLayer, 24576),
                .vocabulary = config.integer("vocab_size", 1, kVocabularyLimit, 50432),
                .context = config.integer("max_position_embeddings", 1, kLongestContext, 2048),
                .norm_epsilon = config.real("layer_norm_eps", 0, 1, 1e-5),
                .tied_embeddings = config.flag("tie_word_embeddings", false)};
  result.d_k = even_head_width(config, "num_attention_heads", "hidden_size", result);
  const LayerConfig layer{.rotation = read_rotation(config, result, config.number("rotary_emb_base", 1, 1e30, 10000),
                                                    config.number("rotary_pct", 0, 1, 0.25)),
                          .qkv_bias = attention_bias,
                          .output_bias = attention_bias,
                          .activation = read_activation(config, "hidden_act", config.text("hidden_act", "gelu")),
                          .parallel = config.flag("use_parallel_residual", true)};
  result.layers.assign(config.integer("num_hidden_layers", 1, kMostLayers, 44), layer);
  const std::string architecture = architecture_of(config);
  if (!architecture.empty() && !architecture.ends_with("ForCausalLM")) result.output = Output::none;
  return result;
}

TensorLocator locator(Config& config, const TensorIndex& tensors) {
  const std::string model = tensors.contains("final_layer_norm.weight") ? "" : "gpt_neox.";
  const std::string layer = model + "layers.{}.";
  const std::string output = first_present(tensors, {"embed_out.weight", "lm_head.weight"});
  if (has_own_output_matrix(tensors, output, model + "embed_in.weight")) config.tied_embeddings = false;
  const Modules modules = {{"embedding", {model + "embed_in"}},
                           {"attention_norm", {layer + "input_layernorm"}},
                           {"attention.query", {layer + "attention.query_key_value"}},
                           {"attention.key", {layer + "attention.query_key_value"}},
                           {"attention.value", {layer + "attention.query_key_value"}},
                           {"attention.output", {layer + "attention.dense"}},
                           {"feed_forward_norm", {layer + "post_attention_layernorm"}},
                           {"widen", {layer + "mlp.dense_h_to_4h"}},
                           {"narrow", {layer + "mlp.dense_4h_to_h"}},
                           {"final_norm", {model + "final_layer_norm"}},
                           {"unembedding", {"embed_out", "lm_head"}}};
  return [modules, &tensors, d_k = config.d_k](const TensorSpec& spec) {
    TensorLocation location = locate_in(modules, tensors, spec, spec.layer);
    // One tensor holds the first head's Q, K and V, then the second head's, and so on.
    for (int part = 0; const char* name : {"attention.query.", "attention.key.", "attention.value."}) {
      if (spec.part.starts_with(name))
        location = {location.name, location.transposed, Index{part} * d_k, d_k, Index{3} * d_k};
      ++part;
    }
    return location;
  };
}

}  // namespace llmx::gpt_neox
