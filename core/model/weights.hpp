#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/math/packed_matrix.hpp"
#include "core/model/config.hpp"

namespace llmx {

// `M` is PackedMatrix for a model that runs, and Matrix for the parameters and gradients of one in training.

template <class M>
struct LinearOf {
  M weight;     // [in, out]
  Matrix bias;  // [1, out]
};

struct Norm {
  Matrix scale, shift;  // [1, d_model]
};

template <class M>
struct AttentionOf {
  LinearOf<M> query, key, value;  // [d_model, h·d_k]
  LinearOf<M> output;             // W^O: [h·d_k, d_model]
};

template <class M>
struct BlockOf {
  Norm attention_norm;
  AttentionOf<M> attention;
  Norm feed_forward_norm;
  LinearOf<M> widen;   // [d_model, d_ff]
  LinearOf<M> narrow;  // [d_ff, d_model]
};

template <class M>
struct WeightsOf {
  M embedding;       // [d_model, vocabulary]: a column a token, so that a tied model multiplies by it as it is
  Matrix positions;  // [context, d_model]
  std::vector<BlockOf<M>> blocks;
  Norm final_norm;
  M unembedding;  // [d_model, vocabulary]; empty when tied
};

using Linear = LinearOf<PackedMatrix>;
using AttentionWeights = AttentionOf<PackedMatrix>;
using BlockWeights = BlockOf<PackedMatrix>;
using Weights = WeightsOf<PackedMatrix>;
using Parameters = WeightsOf<Matrix>;

/// A model that is ready to run. It never changes, so threads share it.
struct Transformer {
  Config config;
  Weights weights;

  const PackedMatrix& unembedding() const { return config.tied_embeddings ? weights.embedding : weights.unembedding; }
};

enum class TensorRole : std::uint8_t { embedding, positions, weight, bias, norm_scale, unembedding };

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
  const auto linear = [&](const std::string& part, Index in, Index out, auto&... linears) {
    visit(TensorSpec{layer, part + ".weight", TensorRole::weight, in, out}, linears.weight...);
    visit(TensorSpec{layer, part + ".bias", TensorRole::bias, 1, out}, linears.bias...);
  };
  const auto norm = [&](const std::string& part, auto&... norms) {
    visit(TensorSpec{layer, part + ".scale", TensorRole::norm_scale, 1, width}, norms.scale...);
    visit(TensorSpec{layer, part + ".shift", TensorRole::bias, 1, width}, norms.shift...);
  };

  visit(TensorSpec{layer, "embedding", TensorRole::embedding, width, config.vocabulary}, sets.embedding...);
  visit(TensorSpec{layer, "positions", TensorRole::positions, config.context, width}, sets.positions...);
  for (layer = 0; layer < config.layers; ++layer) {
    norm("attention_norm", sets.blocks[layer].attention_norm...);
    linear("attention.query", width, config.concat_width(), sets.blocks[layer].attention.query...);
    linear("attention.key", width, config.concat_width(), sets.blocks[layer].attention.key...);
    linear("attention.value", width, config.concat_width(), sets.blocks[layer].attention.value...);
    if (config.output_projection) {
      linear("attention.output", config.concat_width(), width, sets.blocks[layer].attention.output...);
    }
    norm("feed_forward_norm", sets.blocks[layer].feed_forward_norm...);
    linear("widen", width, config.d_ff, sets.blocks[layer].widen...);
    linear("narrow", config.d_ff, width, sets.blocks[layer].narrow...);
  }
  layer = -1;
  norm("final_norm", sets.final_norm...);
  if (!config.tied_embeddings) {
    visit(TensorSpec{layer, "unembedding", TensorRole::unembedding, width, config.vocabulary}, sets.unembedding...);
  }
}

std::int64_t count_parameters(const Config& config);

Parameters zero_parameters(const Config& config);
Transformer pack(const Config& config, const Parameters& parameters);
Parameters unpack(const Transformer& model);

}  // namespace llmx
