#include "core/model/forward.hpp"

#include "core/error.hpp"
#include "core/model/attention.hpp"

namespace llmx {
namespace {

Matrix normalize(const Config& config, const Norm& norm, const MatrixView& x) {
  return layer_norm(x, norm.scale, norm.shift, config.norm_epsilon);
}

/// Each row alone widens to d_ff, passes the activation, and narrows again.
Matrix feed_forward(const Pass& pass, int layer, const Matrix& x) {
  const BlockWeights& block = pass.model.weights.blocks[layer];
  Matrix wide = pass.observed(layer, Hook::mlp_pre, pass.project(x, block.widen));
  wide = activate(pass.interventions.switches.activation.value_or(pass.model.config.activation), std::move(wide),
                  pass.compute.pool);
  pass.observer.on_activation(layer, Hook::mlp_post, wide);
  return pass.project(wide, block.narrow);
}

}  // namespace

void check_input(const Config& config, std::span<const TokenId> ids) {
  if (ids.empty()) throw Error("The input has no tokens. Give the model some text to read.");
  if (std::ssize(ids) > config.context) {
    throw Error("The input has {} tokens, and this model reads at most {}. Shorten the text.", ids.size(),
                config.context);
  }
  for (const TokenId id : ids) {
    if (id < 0 || id >= config.vocabulary) {
      throw Error("There is no token {}: this model's ids go from 0 to {}.", id, config.vocabulary - 1);
    }
  }
}

Matrix embed(const Pass& pass) {
  const auto& [config, weights] = pass.model;
  Matrix stream(std::ssize(pass.batch.ids()), config.d_model);
  for (Index sequence = 0; sequence < pass.batch.sequences(); ++sequence) {
    const Index start = pass.batch.start(sequence);
    const auto ids = std::span(pass.batch.ids()).subspan(start, pass.batch.length(sequence));
    check_input(config, ids);
    for (Index position = 0; position < std::ssize(ids); ++position) {
      stream.row(start + position) = weights.embedding.read_block({0, ids[position], config.d_model, 1}).transpose();
      if (pass.interventions.switches.position) stream.row(start + position) += weights.positions.row(position);
    }
  }
  return stream;
}

Matrix run_block(const Pass& pass, int layer, Matrix stream) {
  throw_if_cancelled(pass.compute.stop);
  const Config& config = pass.model.config;
  const BlockWeights& block = pass.model.weights.blocks[layer];

  const Switches& switches = pass.interventions.switches;
  const auto read = [&](const Norm& norm) { return switches.norm ? normalize(config, norm, stream) : stream; };
  const auto write = [&](const Matrix& output) { stream = switches.residual ? stream + output : output; };

  pass.observer.on_activation(layer, Hook::resid_pre, stream);
  const Matrix attn_in = pass.observed(layer, Hook::attn_in, read(block.attention_norm));
  write(pass.observed(layer, Hook::attn_out, multi_head_attention(pass, layer, attn_in)));

  pass.observer.on_activation(layer, Hook::resid_mid, stream);
  const Matrix mlp_in = pass.observed(layer, Hook::mlp_in, read(block.feed_forward_norm));
  write(pass.observed(layer, Hook::mlp_out, feed_forward(pass, layer, mlp_in)));

  pass.observer.on_activation(layer, Hook::resid_post, stream);
  return stream;
}

Matrix forward(const Pass& pass) {
  pass.interventions.check(pass.model.config);
  Matrix stream = embed(pass);
  for (int layer = 0; layer < pass.model.config.layers; ++layer) stream = run_block(pass, layer, std::move(stream));
  return stream;
}

Matrix forward(const Transformer& model, const Batch& batch, const Interventions& interventions,
               const Compute& compute) {
  Observer keep_nothing;
  return forward({model, batch, interventions, keep_nothing, compute});
}

Matrix final_norm(const Transformer& model, const MatrixView& stream) {
  return normalize(model.config, model.weights.final_norm, stream);
}

Matrix logits_of(const Transformer& model, const MatrixView& stream, ThreadPool& pool) {
  return model.unembedding().multiply(final_norm(model, stream), Matrix(), pool);
}

}  // namespace llmx
