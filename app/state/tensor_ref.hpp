#pragma once

#include <cstdint>

#include <algorithm>
#include <array>
#include <optional>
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
  attn_result,
  mlp_result,
  w_router,
  router,
  routing,
  weighted,
};

/// What a matrix's rows or columns count.
enum class Dimension : std::uint8_t {
  token,
  query,
  key,
  last,
  vocabulary,
  model,
  concat,
  wide,
  pair,
  distance,
  head,
  expert
};

constexpr std::array<std::string_view, 12> kDimensionNames = {
    "token", "query", "key", "last", "vocabulary", "model", "concat", "wide", "pair", "distance", "head", "expert"};

struct TensorInfo {
  Tensor tensor;
  std::string_view name;  // in files, on the command line, and of its entry in matrices.txt
  Dimension rows, cols;
  std::string_view beat;  // where it is shown with its inputs
  std::optional<Hook> hook = {};
};

constexpr auto kTensors = std::to_array<TensorInfo>({
    {Tensor::embedding_table, "embedding", Dimension::vocabulary, Dimension::model, "look-up"},
    {Tensor::token_vectors, "token_vectors", Dimension::token, Dimension::model, "look-up"},
    {Tensor::position_vectors, "positions", Dimension::token, Dimension::model, "add"},
    {Tensor::resid_pre, "x", Dimension::token, Dimension::model, "add"},
    {Tensor::attn_in, "attn_in", Dimension::token, Dimension::model, "qkv", Hook::attn_in},
    {Tensor::w_q, "w_q", Dimension::model, Dimension::concat, "qkv"},
    {Tensor::w_k, "w_k", Dimension::model, Dimension::concat, "qkv"},
    {Tensor::w_v, "w_v", Dimension::model, Dimension::concat, "qkv"},
    {Tensor::q, "q", Dimension::token, Dimension::concat, "qkv", Hook::q},
    {Tensor::k, "k", Dimension::token, Dimension::concat, "qkv", Hook::k},
    {Tensor::v, "v", Dimension::token, Dimension::concat, "qkv", Hook::v},
    {Tensor::dots, "dots", Dimension::query, Dimension::key, "match"},
    {Tensor::scores, "scores", Dimension::query, Dimension::key, "softmax"},
    {Tensor::pattern, "pattern", Dimension::query, Dimension::key, "softmax"},
    {Tensor::z, "z", Dimension::token, Dimension::concat, "gather", Hook::z},
    {Tensor::w_o, "w_o", Dimension::concat, Dimension::model, "project"},
    {Tensor::contribution, "contribution", Dimension::token, Dimension::model, "sum"},
    {Tensor::attn_out, "attn_out", Dimension::token, Dimension::model, "project", Hook::attn_out},
    {Tensor::attn_out_change, "attn_out_change", Dimension::token, Dimension::model, "project"},
    {Tensor::resid_mid, "resid_mid", Dimension::token, Dimension::model, "arrive", Hook::resid_mid},
    {Tensor::mlp_in, "mlp_in", Dimension::token, Dimension::model, "arrive", Hook::mlp_in},
    {Tensor::w_in, "w_in", Dimension::model, Dimension::wide, "widen"},
    {Tensor::mlp_pre, "mlp_pre", Dimension::token, Dimension::wide, "widen", Hook::mlp_pre},
    {Tensor::mlp_post, "mlp_post", Dimension::token, Dimension::wide, "bend", Hook::mlp_post},
    {Tensor::w_out, "w_out", Dimension::wide, Dimension::model, "narrow"},
    {Tensor::mlp_out, "mlp_out", Dimension::token, Dimension::model, "narrow", Hook::mlp_out},
    {Tensor::resid_post, "resid_post", Dimension::token, Dimension::model, "stream"},
    {Tensor::final_vector, "final", Dimension::last, Dimension::model, "logits"},
    {Tensor::unembedding, "unembedding", Dimension::model, Dimension::vocabulary, "logits"},
    {Tensor::logits, "logits", Dimension::last, Dimension::vocabulary, "logits"},
    {Tensor::sentence_vectors, "sentences", Dimension::token, Dimension::model, "add"},
    {Tensor::embedding_sum, "embedding_sum", Dimension::token, Dimension::model, "add"},
    {Tensor::angles, "angles", Dimension::token, Dimension::pair, "places"},
    {Tensor::rot_q, "rot_q", Dimension::token, Dimension::concat, "add", Hook::rot_q},
    {Tensor::rot_k, "rot_k", Dimension::token, Dimension::concat, "add", Hook::rot_k},
    {Tensor::distance_table, "distances", Dimension::distance, Dimension::head, "places"},
    {Tensor::distance_bias, "distance_bias", Dimension::query, Dimension::key, "add"},
    {Tensor::memory, "memory", Dimension::key, Dimension::model, "qkv"},
    {Tensor::attn_sum, "attn_sum", Dimension::token, Dimension::model, "arrive", Hook::attn_sum},
    {Tensor::mlp_sum, "mlp_sum", Dimension::token, Dimension::model, "norm", Hook::mlp_sum},
    {Tensor::w_linear, "w_linear", Dimension::model, Dimension::wide, "widen"},
    {Tensor::mlp_linear, "mlp_linear", Dimension::token, Dimension::wide, "widen", Hook::mlp_linear},
    {Tensor::mlp_gate, "mlp_gate", Dimension::token, Dimension::wide, "bend"},
    {Tensor::attn_result, "attn_result", Dimension::token, Dimension::model, "project", Hook::attn_result},
    {Tensor::mlp_result, "mlp_result", Dimension::token, Dimension::model, "narrow", Hook::mlp_result},
    {Tensor::w_router, "w_router", Dimension::model, Dimension::expert, "arrive"},
    {Tensor::router, "router", Dimension::token, Dimension::expert, "arrive", Hook::router},
    {Tensor::routing, "routing", Dimension::token, Dimension::expert, "arrive", Hook::routing},
    {Tensor::weighted, "weighted", Dimension::token, Dimension::wide, "narrow", Hook::expert},
});
static_assert(std::ranges::all_of(kTensors, [](const TensorInfo& info) {
  return &info == &kTensors.at(static_cast<std::size_t>(info.tensor));
}));

constexpr const TensorInfo& info_of(Tensor tensor) { return kTensors.at(static_cast<std::size_t>(tensor)); }

constexpr auto kTensorNames = [] {
  std::array<std::string_view, kTensors.size()> names;
  std::ranges::transform(kTensors, names.begin(), &TensorInfo::name);
  return names;
}();

/// As the lesson shows an activation.
constexpr Tensor tensor_of(Hook hook) {
  switch (hook) {
    case Hook::resid_pre: return Tensor::resid_pre;
    case Hook::scores: return Tensor::scores;
    case Hook::pattern: return Tensor::pattern;
    case Hook::direction: return Tensor::z;
    case Hook::resid_post: return Tensor::resid_post;
    default: return std::ranges::find(kTensors, hook, &TensorInfo::hook)->tensor;
  }
}

constexpr int kAllHeads = -1;

/// One matrix of a run. With a head, only that head's columns or band.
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
