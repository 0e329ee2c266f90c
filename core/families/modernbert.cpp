#include "core/families/family.hpp"
#include "core/families/rotation.hpp"
#include "core/text/subword_model.hpp"

namespace llmx::modernbert {

Config read_config(const Fields& config) {
  const auto activation = [&](const char* key) { return read_activation(config, key, config.text(key, "gelu")); };
  const bool has_bias = config.flag("attention_bias", false);
  const LayerConfig layer{.causal = false,
                          .qkv_bias = has_bias,
                          .output_bias = has_bias,
                          .activation = activation("hidden_activation"),
                          .gated = true,
                          .feed_forward_bias = config.flag("mlp_bias", false)};
  Config result{.layers = std::vector(config.integer("num_hidden_layers", 1, kMostLayers, 22), layer),
                .d_model = config.integer("hidden_size", 1, kWidestLayer, 768),
                .heads = config.integer("num_attention_heads", 1, kMostHeadsInALayer, 12),
                .d_ff = config.integer("intermediate_size", 1, kWidestLayer, 1152),
                .vocabulary = config.integer("vocab_size", 1, kVocabularyLimit, 50368),
                .context = config.integer("max_position_embeddings", 1, kLongestContext, 8192),
                .norm_epsilon = config.real("norm_eps", 0, 1, 1e-5),
                .norm_shift = config.flag("norm_bias", false),
                .norms_embedding = true,
                .dense_bias = config.flag("classifier_bias", false)};
  result.d_k = even_head_width(config, "num_attention_heads", "hidden_size", result);
  result.layers[0].skips_attention_norm = true;

  // "local_attention" counts the tokens on both sides.
  const int reach = config.integer("sliding_window", 0, kLongestContext,
                                   config.integer("local_attention", 0, kLongestContext, 128) / 2);
  const int pattern = config.integer("global_attn_every_n_layers", 1, kLargestInt, 3);
  read_windows(config, reach + 1, [=](int at) { return at % pattern != 0; }, result);
  read_two_rotations(config, {"global_rope_theta", 160000, true}, {"local_rope_theta", 10000, true}, result);

  bert::read_head(config, activation("classifier_activation"), result);
  result.head_activation = activation("classifier_activation");
  result.logit_bias = result.output == Output::label || config.flag("decoder_bias", true);
  if (result.output == Output::label && config.text("classifier_pooling", "cls") != "cls") {
    result.output = Output::none;
    result.labels = 0;
  }
  return result;
}

TensorLocator locator(Config& config, const TensorIndex& tensors) {
  const std::string model = tensors.contains("final_norm.weight") ? "" : "model.";
  const std::string layer = model + "layers.{}.";
  const std::string head = config.output == Output::label ? "classifier" : "decoder";
  if (model.empty()) config.output = Output::none;
  if (has_own_output_matrix(tensors, "decoder.weight", model + "embeddings.tok_embeddings.weight"))
    config.tied_embeddings = false;
  Modules modules = {{"embedding", {model + "embeddings.tok_embeddings"}},
                     {"embedding_norm", {model + "embeddings.norm"}},
                     {"attention_norm", {layer + "attn_norm"}},
                     {"attention.output", {layer + "attn.Wo"}},
                     {"feed_forward_norm", {layer + "mlp_norm"}},
                     {"narrow", {layer + "mlp.Wo"}},
                     {"encoder_norm", {model + "final_norm"}},
                     {"dense", {"head.dense"}},
                     {"final_norm", {config.predicts() ? "head.norm" : model + "final_norm"}},
                     {"unembedding", {head}},
                     {"logits", {head}}};
  modules["attention.query"] = modules["attention.key"] = modules["attention.value"] = {layer + "attn.Wqkv"};
  modules["widen"] = modules["widen_linear"] = {layer + "mlp.Wi"};
  if (config.tied_embeddings) modules["embedding"].emplace_back("decoder");
  return [modules, &tensors, config](const TensorSpec& spec) { return locate_fused(modules, tensors, spec, config); };
}

}  // namespace llmx::modernbert
