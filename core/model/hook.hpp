#pragma once

#include <cstddef>
#include <cstdint>

namespace llmx {

/// The activations of a layer, in the order in which they arise.
enum class Hook : std::uint8_t {
  resid_pre,   // [tokens, d_model]
  attn_in,     // [tokens, d_model], after any norm
  q,           // [tokens, h·d_k]
  k,           // [keys, key heads · d_k]
  v,           // [keys, key heads · d_k]
  rot_q,       // Q after its rotation
  rot_k,       // K after its rotation
  z,           // [tokens, h·d_k]: the concatenated heads, before their gains
  attn_out,    // [tokens, d_model]
  attn_sum,    // [tokens, d_model], before a norm that follows the add
  resid_mid,   // [tokens, d_model]
  mlp_in,      // [tokens, d_model], after any norm
  mlp_pre,     // [tokens, d_ff]
  mlp_linear,  // [tokens, d_ff], what a gate lets through
  mlp_post,    // [tokens, d_ff]
  mlp_out,     // [tokens, d_model]
  mlp_sum,     // [tokens, d_model], before a norm that follows the add
  resid_post   // [tokens, d_model]
};
constexpr std::size_t kHookCount = static_cast<std::size_t>(Hook::resid_post) + 1;

/// Whether each head has d_k of its columns.
constexpr bool is_split_by_head(Hook hook) { return hook >= Hook::q && hook <= Hook::z; }
/// Whether each neuron has one.
constexpr bool is_split_by_neuron(Hook hook) { return hook >= Hook::mlp_pre && hook <= Hook::mlp_post; }
/// Whether its rows are the tokens that are looked at, and its heads those that query heads may share.
constexpr bool is_of_keys(Hook hook) { return hook == Hook::k || hook == Hook::v || hook == Hook::rot_k; }

}  // namespace llmx
