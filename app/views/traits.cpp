#include "app/views/traits.hpp"

namespace llmx {

std::vector<std::string_view> traits_of(const Config& config, int layer) {
  const LayerConfig& own = config.layers[layer];
  const std::initializer_list<std::pair<std::string_view, bool>> all = {
      {"worked", !config.has_norms()},
      {"headless", !config.predicts()},
      {"classifier", config.output == Output::label},
      {"masked", config.output == Output::masked_token},
      {"cross", config.is_cross(layer)},
      {"decoder", config.has_encoder() && !config.in_encoder(layer)},
      {"two_stacks", config.has_encoder()},
      {"relative", config.positions() == Positions::relative},
      {"head_norms", own.head_norms},
      {"partly_rotary", own.rotation && own.rotation->unturned > 0},
      {"rotary", config.positions() == Positions::rotary},
      {"grouped", config.heads_per_key > 1},
      {"gated_with_bias", own.gated && own.feed_forward_bias},
      {"gated", own.gated},
      {"sentences", config.sentence_types > 0},
      {"parallel", own.parallel},
      {"norm_after", own.norm == NormPlace::sum},
      {"rms", config.rms_norm},
      {"unmasked", !config.is_causal(layer)},
      {"unbiased", !own.output_bias}};
  std::vector<std::string_view> traits;
  for (const auto& [name, holds] : all) {
    if (holds) traits.push_back(name);
  }
  return traits;
}

}  // namespace llmx
