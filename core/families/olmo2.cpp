#include "core/families/family.hpp"

namespace llmx::olmo2 {

Config read_config(const Fields& config) {
  Config result = llama::read_block(config, {.vocabulary = 50304, .norm_epsilon = 1e-5});
  llama::read_whole_rotation(config, result);
  for (LayerConfig& layer : result.layers) {
    layer.head_norms = layer.joint_head_norms = true;
    layer.norm = NormPlace::none;
    layer.norms_output = true;
  }
  return result;
}

}  // namespace llmx::olmo2
