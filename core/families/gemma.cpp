#include "core/families/family.hpp"
#include "core/families/rotation.hpp"

namespace llmx::gemma {
namespace {

/// Null switches a cap off.
float cap_in(const Fields& config, const char* key, double usual) {
  return config.is_null(key) ? 0 : config.real(key, 1e-3, 1e6, usual);
}

/// Every `pattern`th layer has no window.
Config read_shared(const Fields& config, int vocabulary, int context, int pattern) {
  if (config.flag("use_bidirectional_attention", false)) config.reject("use_bidirectional_attention", "false");
  Config result = llama::read_block(config, {.d_model = 2304,
                                             .heads = 8,
                                             .key_heads = 4,
                                             .d_k = 256,
                                             .d_ff = 9216,
                                             .layers = 26,
                                             .vocabulary = vocabulary,
                                             .context = context,
                                             .tied_embeddings = true,
                                             .activation_key = "hidden_activation",
                                             .activation = "gelu_pytorch_tanh"});
  result.embedding_scale = static_cast<float>(std::sqrt(result.d_model));
  const float scale_width = config.real("query_pre_attn_scalar", 1e-3, 1e9, 256);
  for (LayerConfig& layer : result.layers) {
    layer.scale_width = scale_width == result.d_k ? 0 : scale_width;
    layer.norms_output = true;
  }
  read_windows(
      config, config.integer("sliding_window", 1, kLargestInt, 4096),
      [=](int layer) { return (layer + 1) % pattern != 0; }, result);
  return result;
}

Config read_text_part(const Fields& config) {
  Config result = read_shared(config, 262208, 131072, config.integer("sliding_window_pattern", 1, kLargestInt, 6));
  if (config.has("attn_logit_softcapping"))
    config.reject("attn_logit_softcapping", "null, since Gemma 3 norms its heads instead");
  result.logit_cap = cap_in(config, "final_logit_softcapping", 0);
  for (LayerConfig& layer : result.layers) layer.head_norms = true;
  read_two_rotations(config, {"rope_theta", 1e6, true}, {"rope_local_base_freq", 1e4, false}, result);
  return result;
}

}  // namespace

Config read_second_config(const Fields& config) {
  Config result = read_shared(config, 256000, 8192, 2);
  llama::read_whole_rotation(config, result);
  for (LayerConfig& layer : result.layers) layer.score_cap = cap_in(config, "attn_logit_softcapping", 50);
  result.logit_cap = cap_in(config, "final_logit_softcapping", 30);
  return result;
}

Config read_third_config(const Fields& config) {
  if (config.text("model_type") == "gemma3_text") return read_text_part(config);
  const Fields text = config.object("text_config");
  if (text.has("final_logit_softcapping")) text.reject("final_logit_softcapping", "null in a model that sees");
  Config result = read_text_part(text);
  result.tied_embeddings = config.flag("tie_word_embeddings", true);
  result.output = architecture_of(config).ends_with("Classification") ? Output::none : Output::next_token;
  return result;
}

TensorLocator locator(Config& config, const TensorIndex& tensors) {
  const Modules modules = llama::modules_of(
      config, tensors, {"model.", "language_model.model.", "model.language_model.", "language_model.", ""});
  return [modules, &tensors](const TensorSpec& spec) {
    TensorLocation location = locate_in(modules, tensors, spec, spec.layer);
    if (spec.role == TensorRole::norm_scale) location.added = 1;  // it stores how far each scale is from 1
    return location;
  };
}

}  // namespace llmx::gemma
