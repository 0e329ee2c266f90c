#include "app/views/traits.hpp"

namespace llmx {

std::vector<std::string_view> traits_of(const Config& config, int layer) {
  const std::initializer_list<std::pair<std::string_view, bool>> all = {
      {"worked", !config.has_norms},
      {"headless", !config.predicts()},
      {"classifier", config.output == Output::label},
      {"masked", config.output == Output::masked_token},
      {"cross", config.is_cross(layer)},
      {"decoder", config.has_encoder() && !config.in_encoder(layer)},
      {"two_stacks", config.has_encoder()},
      {"relative", config.positions == Positions::relative},
      {"head_norms", config.head_norms},
      {"partly_rotary", config.rotation.unturned > 0},
      {"rotary", config.positions == Positions::rotary},
      {"grouped", config.heads_per_key > 1},
      {"gated_with_bias", config.gated && config.feed_forward_bias},
      {"gated", config.gated},
      {"sentences", config.sentence_types > 0},
      {"parallel", config.layout() == BlockLayout::parallel},
      {"norm_after", config.norm_after},
      {"rms", config.rms_norm},
      {"unmasked", !config.is_causal(layer)},
      {"unbiased", !config.output_bias}};
  std::vector<std::string_view> traits;
  for (const auto& [name, holds] : all) {
    if (holds) traits.push_back(name);
  }
  return traits;
}

}  // namespace llmx
