#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace llmx {

/// The activations of a layer, in the order in which they arise.
enum class Hook : std::uint8_t {
  resid_pre,    // [tokens, d_model]
  attn_in,      // [tokens, d_model], after any norm
  q,            // [tokens, h·d_k]
  k,            // [keys, key heads · d_k]
  v,            // [keys, key heads · d_k]
  rot_q,        // Q after its rotation
  rot_k,        // K after its rotation
  scores,       // [queries, keys], for each head and sequence
  pattern,      // the same, after the softmax
  direction,    // [tokens, h·d_k]: how far each head writes along each of its directions; see directions.hpp
  z,            // [tokens, h·d_k]: the concatenated heads, before their gains
  attn_result,  // [tokens, d_model], before a norm on the output
  attn_out,     // [tokens, d_model]
  attn_sum,     // [tokens, d_model], before a norm that follows the add
  resid_mid,    // [tokens, d_model]
  mlp_in,       // [tokens, d_model], after any norm
  router,       // [tokens, experts]: a score for each
  routing,      // [tokens, experts]: their shares, which are 0 for those not chosen
  mlp_pre,      // [tokens, d_ff]; like the next three, 0 in an expert that is not chosen
  mlp_linear,   // [tokens, d_ff], what a gate lets through
  mlp_post,     // [tokens, d_ff]
  expert,       // [tokens, d_ff]: each expert's neurons times its share
  mlp_result,   // [tokens, d_model], before a norm on the output
  mlp_out,      // [tokens, d_model]
  mlp_sum,      // [tokens, d_model], before a norm that follows the add
  resid_post    // [tokens, d_model]
};
constexpr std::size_t kHookCount = static_cast<std::size_t>(Hook::resid_post) + 1;

struct HookNames {
  Hook hook;
  std::string_view site;  // in a Site's name: after a head's, and otherwise before the layer's
  const char* trace;      // in a trace file, as TransformerLens has it; empty if it is left out
};
constexpr std::array<HookNames, kHookCount> kHooks = {{{Hook::resid_pre, "resid", "hook_resid_pre"},
                                                       {Hook::attn_in, "attn_in", "ln1.hook_out"},
                                                       {Hook::q, "q", "attn.hook_q"},
                                                       {Hook::k, "k", "attn.hook_k"},
                                                       {Hook::v, "v", "attn.hook_v"},
                                                       {Hook::rot_q, "rot_q", "attn.hook_rot_q"},
                                                       {Hook::rot_k, "rot_k", "attn.hook_rot_k"},
                                                       {Hook::direction, "directions", ""},
                                                       {Hook::z, "z", "attn.hook_z"},
                                                       {Hook::attn_result, "attn_result", "ln1_post.hook_in"},
                                                       {Hook::attn_out, "attn", "hook_attn_out"},
                                                       {Hook::attn_sum, "attn_sum", "ln1.hook_in"},
                                                       {Hook::resid_mid, "resid_mid", "hook_resid_mid"},
                                                       {Hook::mlp_in, "mlp_in", "ln2.hook_out"},
                                                       {Hook::router, "router", "mlp.hook_router_logits"},
                                                       {Hook::routing, "routing", "mlp.hook_expert_weights"},
                                                       {Hook::mlp_pre, "neuron_pre", "mlp.hook_pre"},
                                                       {Hook::mlp_linear, "neuron_linear", "mlp.hook_pre_linear"},
                                                       {Hook::mlp_post, "neuron", "mlp.hook_post"},
                                                       {Hook::expert, "expert", "mlp.hook_weighted"},
                                                       {Hook::mlp_result, "mlp_result", "ln2_post.hook_in"},
                                                       {Hook::mlp_out, "mlp", "hook_mlp_out"},
                                                       {Hook::mlp_sum, "mlp_sum", "ln2.hook_in"},
                                                       {Hook::resid_post, "resid_post", "hook_resid_post"},
                                                       {Hook::scores, "scores", "attn.hook_attn_scores"},
                                                       {Hook::pattern, "pattern", "attn.hook_pattern"}}};
constexpr const HookNames& hook_names(Hook hook) { return *std::ranges::find(kHooks, hook, &HookNames::hook); }

/// Whether each head has its own part of it.
constexpr bool is_split_by_head(Hook hook) { return hook >= Hook::q && hook <= Hook::z; }
/// Whether that part is a matrix of [queries, keys], and not d_k of its columns.
constexpr bool is_attention(Hook hook) { return hook == Hook::scores || hook == Hook::pattern; }
/// Whether each neuron has a column.
constexpr bool is_split_by_neuron(Hook hook) { return hook >= Hook::mlp_pre && hook <= Hook::mlp_post; }
/// Whether each expert has a column.
constexpr bool is_of_router(Hook hook) { return hook == Hook::router || hook == Hook::routing; }
/// Whether a site may be one neuron of it, or one expert.
constexpr bool is_split_in_feed_forward(Hook hook) { return hook >= Hook::router && hook <= Hook::expert; }
/// Whether its rows are the tokens that are looked at, and its heads those that query heads may share.
constexpr bool is_of_keys(Hook hook) { return hook == Hook::k || hook == Hook::v || hook == Hook::rot_k; }

}  // namespace llmx
