#pragma once

#include <array>
#include <span>

#include "core/model/interventions.hpp"
#include "core/model/weights.hpp"

namespace llmx {

/// What feeds what around attention, or around the feed-forward layer.
struct SubLayer {
  Hook reads;    // a state of the stream
  Hook input;    // that, or its norm
  Hook output;   // what the sub-layer makes of it
  Hook adds_to;  // a state of the stream
  Hook sum;      // of those two
  Hook leaves;   // the stream afterwards: the sum itself, or its norm

  bool is_attention() const { return output == Hook::attn_out; }
  /// Its one norm comes either after the add, on the stream itself, or before the sub-layer, on a copy.
  bool norms_sum() const { return sum != leaves; }
  bool norms_input() const { return sum == leaves; }
  const Norm& norm(const BlockWeights& block) const {
    return is_attention() ? block.attention_norm : block.feed_forward_norm;
  }
  /// Without the residual, what a sub-layer has read is not added to its output. What runs beside it still is.
  bool is_added(const Switches& switches) const { return switches.residual || adds_to != reads; }
};

/// The one table of a block's wiring: attention, and then the feed-forward layer.
inline std::span<const SubLayer, 2> wiring_of(BlockLayout layout) {
  using enum Hook;
  // clang-format off
  static constexpr std::array<SubLayer, 2> kNormBefore = {{
      // reads    input    output    adds to    sum         leaves
      {resid_pre, attn_in, attn_out, resid_pre, resid_mid,  resid_mid},
      {resid_mid, mlp_in,  mlp_out,  resid_mid, resid_post, resid_post}}};
  static constexpr std::array<SubLayer, 2> kNormAfter = {{
      {resid_pre, attn_in, attn_out, resid_pre, attn_sum,   resid_mid},
      {resid_mid, mlp_in,  mlp_out,  resid_mid, mlp_sum,    resid_post}}};
  static constexpr std::array<SubLayer, 2> kParallel = {{
      {resid_pre, attn_in, attn_out, resid_pre, resid_mid,  resid_mid},
      {resid_pre, mlp_in,  mlp_out,  resid_mid, resid_post, resid_post}}};
  // clang-format on
  switch (layout) {
    case BlockLayout::norm_after: return kNormAfter;
    case BlockLayout::parallel: return kParallel;
    default: return kNormBefore;
  }
}

/// The sub-layers that this layer has.
inline std::span<const SubLayer> wiring_of(const Config& config, int layer) {
  const LayerConfig own = config.of_layer(layer);
  return wiring_of(own.layout).first(own.has_feed_forward ? 2 : 1);
}
inline const SubLayer& attention_wiring(const Config& config) { return wiring_of(config.layout())[0]; }
inline const SubLayer& feed_forward_wiring(const Config& config) { return wiring_of(config.layout())[1]; }
/// Whether attention reads a normed copy of the stream, and not the stream itself.
inline bool has_normed_input(const Config& config) {
  return config.has_norms && attention_wiring(config).norms_input();
}

inline bool has_hook(const Config& config, int layer, Hook hook) {
  const LayerConfig own = config.of_layer(layer);
  if (is_split_by_head(hook)) return own.rotates || (hook != Hook::rot_q && hook != Hook::rot_k);
  if (is_split_by_neuron(hook)) return own.has_feed_forward && (own.gated || hook != Hook::mlp_linear);
  return std::ranges::any_of(wiring_of(config, layer), [&](const SubLayer& sub) {
    return hook == sub.reads || hook == sub.input || hook == sub.output || hook == sub.sum || hook == sub.leaves;
  });
}

/// Q and K as they meet in the dot products.
inline Hook matched_queries(const Config& config) {
  return config.positions == Positions::rotary ? Hook::rot_q : Hook::q;
}
inline Hook matched_keys(const Config& config) { return config.positions == Positions::rotary ? Hook::rot_k : Hook::k; }

}  // namespace llmx
