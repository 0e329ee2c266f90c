#include "core/families/family.hpp"
#include "core/families/rotation.hpp"

namespace llmx::phi3 {

Config read_config(const Fields& config) {
  Config result = llama::read_block(
      config, {.d_model = 3072, .d_ff = 8192, .vocabulary = 32064, .context = 4096, .norm_epsilon = 1e-5});
  const Rotation rotation = read_rotation(config, result);
  for (LayerConfig& layer : result.layers) {
    layer.window = window_in(config, 0);
    layer.rotation = rotation;
    layer.qkv_bias = layer.output_bias = false;
  }
  return result;
}

TensorLocator locator(Config& config, const TensorIndex& tensors) {
  Modules modules = llama::modules_of(config, tensors);
  const std::string layer = modules.at("layer")[0];
  modules["attention.query"] = modules["attention.key"] = modules["attention.value"] = {layer + "self_attn.qkv_proj"};
  modules["widen"] = modules["widen_linear"] = {layer + "mlp.gate_up_proj"};
  return [modules, &tensors, config](const TensorSpec& spec) { return locate_fused(modules, tensors, spec, config); };
}

}  // namespace llmx::phi3
