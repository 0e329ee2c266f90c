#pragma once

#include <array>

#include <vector>
#include "core/model/interventions.hpp"
#include "core/model/weights.hpp"

namespace llmx {

/// What feeds what around attention, or around the feed-forward layer. The forward and backward passes, the votes, the
/// paths and the pictures all follow it.
struct SubLayer {
  Hook reads;    // a state of the stream
  Hook input;    // that, or its norm
  Hook result;   // what the sub-layer makes of it
  Hook output;   // that, or its norm
  Hook adds_to;  // a state of the stream
  Hook sum;      // of those two
  Hook leaves;   // the stream afterwards: the sum itself, or its norm
  bool norms_input;

  bool is_attention() const { return output == Hook::attn_out; }
  bool norms_output() const { return result != output; }
  bool norms_sum() const { return sum != leaves; }

  /// Of its input or its sum.
  const Norm& norm(const BlockWeights& block) const {
    return is_attention() ? block.attention_norm : block.feed_forward_norm;
  }
  const Norm& output_norm(const BlockWeights& block) const {
    return is_attention() ? block.attention_output_norm : block.feed_forward_output_norm;
  }
  /// Without the residual, what a sub-layer has read is not added to its output. What runs beside it still is.
  bool is_added(const Switches& switches) const { return switches.residual || adds_to != reads; }
};

inline SubLayer attention_wiring(const LayerConfig& layer) {
  using enum Hook;
  const Hook result = layer.norms_output ? attn_result : attn_out;
  const Hook sum = layer.norm == NormPlace::sum ? attn_sum : resid_mid;
  return {resid_pre, attn_in, result,    attn_out,
          resid_pre, sum,     resid_mid, layer.norm == NormPlace::input && !layer.skips_attention_norm};
}

inline SubLayer feed_forward_wiring(const LayerConfig& layer) {
  using enum Hook;
  const Hook reads = layer.parallel ? resid_pre : resid_mid;
  const Hook result = layer.norms_output ? mlp_result : mlp_out;
  const Hook sum = layer.norm == NormPlace::sum ? mlp_sum : resid_post;
  return {reads, mlp_in, result, mlp_out, resid_mid, sum, resid_post, layer.norm == NormPlace::input};
}

/// The sub-layers that this layer has.
inline std::vector<SubLayer> wiring_of(const LayerConfig& layer) {
  if (!layer.has_feed_forward) return {attention_wiring(layer)};
  return {attention_wiring(layer), feed_forward_wiring(layer)};
}

inline bool has_hook(const LayerConfig& layer, Hook hook) {
  if (is_split_by_head(hook)) return layer.rotation || (hook != Hook::rot_q && hook != Hook::rot_k);
  if (is_split_by_neuron(hook)) return layer.has_feed_forward && (layer.gated || hook != Hook::mlp_linear);
  if (is_split_in_feed_forward(hook)) return layer.routing.experts > 0;
  return std::ranges::any_of(wiring_of(layer), [&](const SubLayer& sub) {
    return contains(std::array{sub.reads, sub.input, sub.result, sub.output, sub.sum, sub.leaves}, hook);
  });
}

/// Q and K as they meet in the dot products.
inline Hook matched_queries(const LayerConfig& layer) { return layer.rotation ? Hook::rot_q : Hook::q; }
inline Hook matched_keys(const LayerConfig& layer) { return layer.rotation ? Hook::rot_k : Hook::k; }

}  // namespace llmx
