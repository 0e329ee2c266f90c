#include "core/base/error.hpp"
#include "core/families/family.hpp"

namespace llmx::qwen3_moe {

Config read_config(const Fields& config) {
  constexpr int kMostExperts = 1024;
  if (config.has("mlp_only_layers") && !config.array("mlp_only_layers").empty())
    config.reject("mlp_only_layers", "empty: LLM Explorer implements experts in every layer");
  if (config.integer("decoder_sparse_step", 1, kLargestInt, 1) != 1)
    config.reject("decoder_sparse_step", "1: LLM Explorer implements experts in every layer");
  Config result = llama::read_block(
      config, {.d_model = 2048, .key_heads = 4, .layers = 24, .vocabulary = 151936, .context = 32768});
  llama::read_whole_rotation(config, result);

  const int experts = config.integer(key_or_alias(config, "num_experts", "num_local_experts"), 1, kMostExperts, 128);
  const Routing routing{experts, config.integer("num_experts_per_tok", 1, experts, std::min(8, experts)),
                        config.flag("norm_topk_prob", false)};
  result.d_ff = experts * config.integer("moe_intermediate_size", 1, kWidestLayer / experts, 768);
  for (LayerConfig& layer : result.layers) {
    layer.window = config.flag("use_sliding_window", false) ? window_in(config, 4096) : 0;
    layer.head_norms = true;
    layer.routing = routing;
  }
  return result;
}

TensorLocator locator(Config& config, const TensorIndex& tensors) {
  return [modules = llama::modules_of(config, tensors), &tensors, experts = config.experts()](const TensorSpec& spec) {
    TensorLocation location = locate_in(modules, tensors, spec, spec.layer);
    location.pieces_are_bands = spec.part.starts_with("narrow");
    if (!location.pieces_are_bands && !spec.part.starts_with("widen")) return location;
    // As in "layers.0.mlp.experts.7.up_proj.weight".
    const std::size_t after_mlp = location.name.rfind("mlp.") + 4;
    for (int expert = 0; expert < experts; ++expert)
      location.pieces.push_back(std::string(location.name).insert(after_mlp, fmt::format("experts.{}.", expert)));
    return location;
  };
}

}  // namespace llmx::qwen3_moe
