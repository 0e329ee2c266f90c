#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <map>
#include <mutex>
#include "core/math/packed_matrix.hpp"
#include "core/model/config.hpp"

namespace llmx {

// `M` is PackedMatrix for a model that runs, and Matrix for the parameters and gradients of one in training.

template <class M>
struct LinearOf {
  M weight;     // [in, out]
  Matrix bias;  // [1, out], or empty
};

struct Norm {
  Matrix scale, shift;  // [1, width]; the shift may be empty
};

/// Each row alone, by the kind of norm that the model uses.
Matrix normalize(const Config& config, const Norm& norm, const MatrixView& x);

template <class M>
struct AttentionOf {
  LinearOf<M> query;       // [d_model, h·d_k]
  LinearOf<M> key, value;  // [d_model, key heads · d_k]
  LinearOf<M> output;      // W^O: [h·d_k, d_model]
  Norm query_norm, key_norm;
};

template <class M>
struct BlockOf {
  Norm attention_norm;
  AttentionOf<M> attention;
  Norm feed_forward_norm;
  LinearOf<M> router;               // [d_model, experts]
  LinearOf<M> widen, widen_linear;  // [d_model, d_ff]
  LinearOf<M> narrow;               // [d_ff, d_model]
  Norm attention_output_norm, feed_forward_output_norm;
};

template <class M>
struct WeightsOf {
  M embedding;       // [d_model, vocabulary]: a column a token, so that a tied model multiplies by it as it is
  Matrix positions;  // [context, d_model]
  Matrix sentences;  // [sentence types, d_model]
  Matrix encoder_distances, decoder_distances;  // [buckets, h]
  Norm embedding_norm;
  std::vector<BlockOf<M>> blocks;  // one for each layer
  Norm encoder_norm;               // before a decoder, or before the dense layer
  Norm final_norm;
  LinearOf<M> dense;  // [d_model, d_model]
  M unembedding;      // [d_model, logits]; empty when tied
  Matrix logit_bias;
};

using Linear = LinearOf<PackedMatrix>;
using AttentionWeights = AttentionOf<PackedMatrix>;
using BlockWeights = BlockOf<PackedMatrix>;
using Weights = WeightsOf<PackedMatrix>;
using Parameters = WeightsOf<Matrix>;

struct HeadDirections;

/// Filled as directions_of() is asked.
struct DirectionCache {
  std::mutex mutex;
  std::map<HeadId, std::shared_ptr<const HeadDirections>> heads;
};

/// A model that is ready to run. It never changes, so threads share it.
struct Transformer {
  Config config;
  Weights weights;
  std::unique_ptr<DirectionCache> directions = std::make_unique<DirectionCache>();

  const PackedMatrix& unembedding() const { return config.tied_embeddings ? weights.embedding : weights.unembedding; }
};

enum class TensorRole : std::uint8_t { embedding, table, weight, bias, norm_scale, unembedding };

struct TensorSpec {
  int layer;         // -1 outside the blocks
  std::string part;  // such as "attention.query.weight"
  TensorRole role;
  Index rows, cols;

  std::string name() const { return layer < 0 ? part : "blocks." + std::to_string(layer) + "." + part; }
};

/// The one list of a model's tensors. Calls visit(spec, that tensor of each set…); the sets must have their blocks.
template <class Visit, class... Sets>
void for_each_tensor(const Config& config, const Visit& visit, Sets&... sets) {
  const Index width = config.d_model;
  int layer = -1;
  const auto linear = [&](const std::string& part, Index in, Index out, bool biased, auto&... linears) {
    visit(TensorSpec{layer, part + ".weight", TensorRole::weight, in, out}, linears.weight...);
    if (biased) visit(TensorSpec{layer, part + ".bias", TensorRole::bias, 1, out}, linears.bias...);
  };
  const auto norm = [&](const std::string& part, Index size, auto&... norms) {
    visit(TensorSpec{layer, part + ".scale", TensorRole::norm_scale, 1, size}, norms.scale...);
    if (config.has_norm_shifts()) visit(TensorSpec{layer, part + ".shift", TensorRole::bias, 1, size}, norms.shift...);
  };
  const auto table = [&](const char* part, Index rows, Index cols, auto&... tables) {
    visit(TensorSpec{layer, part, TensorRole::table, rows, cols}, tables...);
  };

  visit(TensorSpec{layer, "embedding", TensorRole::embedding, width, config.vocabulary}, sets.embedding...);
  if (config.positions() == Positions::learned)
    table("positions", config.context + config.padding_token.value_or(-1) + 1, width, sets.positions...);
  if (config.positions() == Positions::relative && !config.is_causal(0))
    table("encoder_distances", config.distance_buckets, config.heads, sets.encoder_distances...);
  if (config.positions() == Positions::relative && config.has_decoder())
    table("decoder_distances", config.distance_buckets, config.heads, sets.decoder_distances...);
  if (config.sentence_types > 0) table("sentences", config.sentence_types, width, sets.sentences...);
  if (config.norms_embedding) norm("embedding_norm", width, sets.embedding_norm...);
  for (layer = 0; layer < config.depth(); ++layer) {
    const LayerConfig& own = config.layers[layer];
    if (own.norm != NormPlace::none && !own.skips_attention_norm)
      norm("attention_norm", width, sets.blocks[layer].attention_norm...);
    linear("attention.query", width, config.concat_width(), own.qkv_bias, sets.blocks[layer].attention.query...);
    linear("attention.key", width, config.key_width(), own.qkv_bias, sets.blocks[layer].attention.key...);
    linear("attention.value", width, config.key_width(), own.qkv_bias, sets.blocks[layer].attention.value...);
    if (own.head_norms) {
      norm("attention.query_norm", own.joint_head_norms ? config.concat_width() : config.d_k,
           sets.blocks[layer].attention.query_norm...);
      norm("attention.key_norm", own.joint_head_norms ? config.key_width() : config.d_k,
           sets.blocks[layer].attention.key_norm...);
    }
    if (config.output_projection)
      linear("attention.output", config.concat_width(), width, own.output_bias, sets.blocks[layer].attention.output...);
    if (own.norms_output) norm("attention_output_norm", width, sets.blocks[layer].attention_output_norm...);
    if (!own.has_feed_forward) continue;
    if (own.norm != NormPlace::none) norm("feed_forward_norm", width, sets.blocks[layer].feed_forward_norm...);
    if (own.routing.experts > 0) linear("router", width, own.routing.experts, false, sets.blocks[layer].router...);
    linear("widen", width, config.d_ff, own.feed_forward_bias, sets.blocks[layer].widen...);
    if (own.gated)
      linear("widen_linear", width, config.d_ff, own.feed_forward_bias, sets.blocks[layer].widen_linear...);
    linear("narrow", config.d_ff, width, own.feed_forward_bias, sets.blocks[layer].narrow...);
    if (own.norms_output) norm("feed_forward_output_norm", width, sets.blocks[layer].feed_forward_output_norm...);
  }
  layer = -1;
  if (config.has_encoder() || config.norms_before_dense()) norm("encoder_norm", width, sets.encoder_norm...);
  if (config.has_final_norm()) norm("final_norm", width, sets.final_norm...);
  if (config.has_dense_head()) {
    linear("dense", width, width, config.dense_bias, sets.dense...);
    if (config.logit_bias)
      visit(TensorSpec{layer, "logits.bias", TensorRole::bias, 1, config.logits()}, sets.logit_bias...);
  }
  if (config.predicts() && !config.tied_embeddings) {
    visit(TensorSpec{layer, "unembedding", TensorRole::unembedding, width, config.logits()}, sets.unembedding...);
  }
}

std::int64_t count_parameters(const Config& config);

Parameters zero_parameters(const Config& config);
Transformer pack(const Config& config, const Parameters& parameters);
Parameters unpack(const Transformer& model);

}  // namespace llmx
