#pragma once

#include <cstdint>

#include <array>
#include <string_view>
#include "core/math/matrix.hpp"
#include "core/model/hook.hpp"

namespace llmx {

/// The matrices that the lesson can show.
enum class Tensor : std::uint8_t {
  embedding_table,
  token_vectors,
  position_vectors,
  resid_pre,
  attn_in,
  w_q,
  w_k,
  w_v,
  q,
  k,
  v,
  dots,
  scores,
  pattern,
  z,
  w_o,
  contribution,
  attn_out,
  attn_out_change,
  resid_mid,
  mlp_in,
  w_in,
  mlp_pre,
  mlp_post,
  w_out,
  mlp_out,
  resid_post,
  final_vector,
  unembedding,
  logits,
  // Those that only some models have.
  sentence_vectors,
  embedding_sum,
  angles,
  rot_q,
  rot_k,
  distance_table,
  distance_bias,
  memory,
  attn_sum,
  mlp_sum,
  w_linear,
  mlp_linear,
  mlp_gate,
};

/// In the same order, as files and the command line spell them.
constexpr std::array<std::string_view, 43> kTensorNames = {"embedding",
                                                           "token_vectors",
                                                           "positions",
                                                           "x",
                                                           "attn_in",
                                                           "w_q",
                                                           "w_k",
                                                           "w_v",
                                                           "q",
                                                           "k",
                                                           "v",
                                                           "dots",
                                                           "scores",
                                                           "pattern",
                                                           "z",
                                                           "w_o",
                                                           "contribution",
                                                           "attn_out",
                                                           "attn_out_change",
                                                           "resid_mid",
                                                           "mlp_in",
                                                           "w_in",
                                                           "mlp_pre",
                                                           "mlp_post",
                                                           "w_out",
                                                           "mlp_out",
                                                           "resid_post",
                                                           "final",
                                                           "unembedding",
                                                           "logits",
                                                           "sentences",
                                                           "embedding_sum",
                                                           "angles",
                                                           "rot_q",
                                                           "rot_k",
                                                           "distances",
                                                           "distance_bias",
                                                           "memory",
                                                           "attn_sum",
                                                           "mlp_sum",
                                                           "w_linear",
                                                           "mlp_linear",
                                                           "mlp_gate"};

constexpr int kAllHeads = -1;

/// One matrix of a run. With a head, only that head's columns or band.
/// As the lesson shows an activation.
constexpr Tensor tensor_of(Hook hook) {
  using enum Tensor;
  constexpr std::array<Tensor, kHookCount> kInOrderOfHooks = {
      resid_pre, attn_in,  q,         k,      v,       rot_q,      rot_k,    scores,  pattern, z,       attn_out,
      attn_out,  attn_sum, resid_mid, mlp_in, mlp_pre, mlp_linear, mlp_post, mlp_out, mlp_out, mlp_sum, resid_post};
  return kInOrderOfHooks.at(static_cast<std::size_t>(hook));
}

struct TensorRef {
  Tensor tensor = Tensor::pattern;
  int layer = 0;
  int head = kAllHeads;

  bool operator==(const TensorRef&) const = default;
};

struct CellRef {
  TensorRef matrix;
  Index row = 0, col = 0;

  bool operator==(const CellRef&) const = default;
};

}  // namespace llmx
