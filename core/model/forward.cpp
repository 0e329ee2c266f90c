#include "core/model/forward.hpp"

#include <algorithm>
#include "core/base/error.hpp"
#include "core/math/kernels.hpp"
#include "core/model/attention.hpp"
#include "core/model/positions.hpp"

namespace llmx {
namespace {

/// Each row alone widens to d_ff, passes the activation, and narrows again.
Matrix feed_forward(const Pass& pass, int layer, const Matrix& x) {
  const Config& config = pass.model.config;
  const BlockWeights& block = pass.model.weights.blocks[layer];
  Matrix wide = pass.observed(layer, Hook::mlp_pre, pass.project(x, block.widen));
  wide =
      activate(pass.interventions.switches.activation.value_or(config.activation), std::move(wide), pass.compute.pool);
  if (config.gated) wide.array() *= pass.observed(layer, Hook::mlp_linear, pass.project(x, block.widen_linear)).array();
  pass.observer.on_activation(layer, Hook::mlp_post, wide);
  return pass.project(wide, block.narrow);
}

void check_ids(const Config& config, std::span<const TokenId> ids) {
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

}  // namespace

void check_input(const Config& config, const Prompt& prompt) {
  if (config.has_encoder()) check_ids(config, prompt.source);
  check_ids(config, prompt.ids);
}

Matrix token_vectors(const Transformer& model, std::span<const TokenId> ids) {
  Matrix vectors(std::ssize(ids), model.config.d_model);
  for (Index at = 0; at < vectors.rows(); ++at)
    vectors.row(at) = model.weights.embedding.read_block({0, ids[at], vectors.cols(), 1}).transpose();
  return vectors;
}

Matrix sentence_vectors(const Transformer& model, const Prompt& prompt) {
  Matrix vectors(std::ssize(prompt.ids), model.config.d_model);
  for (Index at = 0; at < vectors.rows(); ++at)
    vectors.row(at) = model.weights.sentences.row(std::min(prompt.sentence_of(at), model.config.sentence_types - 1));
  return vectors;
}

Matrix embed(const Pass& pass, int layer) {
  const auto& [config, weights] = pass.model;
  const Rows& rows = pass.queries(layer);
  // Before anything is allocated for a text that may be far too long.
  for (Index sequence = 0; sequence < pass.batch.sequences(); ++sequence)
    check_input(config, pass.batch.prompt(sequence));
  Matrix stream(rows.size(), config.d_model);
  for (Index sequence = 0; sequence < pass.batch.sequences(); ++sequence) {
    const Prompt& prompt = pass.batch.prompt(sequence);
    const std::vector<TokenId>& ids = config.in_encoder(layer) ? prompt.source : prompt.ids;
    auto own = stream.middleRows(rows.start(sequence), rows.length(sequence));
    own = token_vectors(pass.model, ids);
    if (config.sentence_types > 0) own += sentence_vectors(pass.model, prompt);
    if (config.positions == Positions::learned && pass.interventions.switches.position)
      own += position_vectors(pass.model, ids, pass.tokens_before(layer, sequence));
  }
  return config.norm_after ? normalize(config, weights.embedding_norm, stream) : stream;
}

Matrix run_block(const Pass& pass, int layer, Matrix stream, Matrix heads) {
  throw_if_cancelled(pass.compute.stop);
  const Config& config = pass.model.config;
  const BlockWeights& block = pass.model.weights.blocks[layer];

  // A norm comes either before its sub-layer, on a copy of the stream, or after the add, on the stream itself.
  const Switches& switches = pass.interventions.switches;
  const auto read = [&](const Norm& norm) {
    return switches.normalizes(config) && !config.norm_after ? normalize(config, norm, stream) : stream;
  };
  const auto write = [&](Matrix output, const Norm& norm, Hook sum) {
    if (switches.residual) kernels::add(all_values(stream), output.data());
    if (config.norm_after) pass.observer.on_activation(layer, sum, output);
    stream = switches.normalizes(config) && config.norm_after ? normalize(config, norm, output) : std::move(output);
  };

  pass.observer.on_activation(layer, Hook::resid_pre, stream);
  if (heads.size() == 0)
    heads = run_heads(pass, layer, pass.observed(layer, Hook::attn_in, read(block.attention_norm)));
  // No row hears of another after the last heads.
  if (layer + 1 == config.layers && !pass.wanted_rows.empty()) {
    for (Matrix* all : {&heads, &stream}) *all = Matrix((*all)(pass.wanted_rows, Eigen::placeholders::all));
  }
  write(pass.observed(layer, Hook::attn_out, mix_heads(pass, layer, std::move(heads))), block.attention_norm,
        Hook::attn_sum);

  pass.observer.on_activation(layer, Hook::resid_mid, stream);
  if (!config.has_feed_forward(layer)) return stream;
  const Matrix mlp_in = pass.observed(layer, Hook::mlp_in, read(block.feed_forward_norm));
  write(pass.observed(layer, Hook::mlp_out, feed_forward(pass, layer, mlp_in)), block.feed_forward_norm, Hook::mlp_sum);

  pass.observer.on_activation(layer, Hook::resid_post, stream);
  return stream;
}

Matrix encoder_memory(const Transformer& model, const Matrix& stream) {
  return normalize(model.config, model.weights.encoder_norm, stream);
}

Matrix run_layers(Pass pass, int first, Matrix stream, Matrix first_heads) {
  const Config& config = pass.model.config;
  Matrix memory;
  for (int layer = first; layer < config.layers; ++layer) {
    stream = run_block(pass, layer, std::move(stream), std::exchange(first_heads, {}));
    if (layer + 1 != config.encoder_layers) continue;
    memory = encoder_memory(pass.model, stream);
    pass.memory = &memory;
    pass.observer.on_memory(memory);
    stream = embed(pass, layer + 1);
  }
  return stream;
}

Matrix forward(const Pass& pass) {
  pass.interventions.check(pass.model.config);
  return run_layers(pass, 0, embed(pass));
}

Matrix forward(const Transformer& model, const Batch& batch, const Interventions& interventions,
               const Compute& compute) {
  Observer keep_nothing;
  return forward({model, batch, interventions, keep_nothing, compute});
}

Index output_row(const Config& config, std::span<const TokenId> ids) {
  if (config.output == Output::label) return 0;
  const auto mask = config.output == Output::masked_token && config.mask_token
                        ? std::ranges::find(ids, *config.mask_token)
                        : ids.end();
  return mask != ids.end() ? mask - ids.begin() : std::ssize(ids) - 1;
}

Matrix read_out(const Transformer& model, const MatrixView& stream, ThreadPool& pool) {
  const auto& [config, weights] = model;
  Matrix rows = stream;
  if (config.has_dense_head())
    rows = activate(config.head_activation, weights.dense.weight.multiply(rows, weights.dense.bias, pool), pool);
  if (config.has_final_norm()) rows = normalize(config, weights.final_norm, rows);
  return rows *= config.output_scale;
}

Matrix logits_of(const Transformer& model, const MatrixView& stream, ThreadPool& pool) {
  if (!model.config.predicts()) throw Error("This checkpoint has no output head, so it predicts nothing.");
  return model.unembedding().multiply(read_out(model, stream, pool), model.weights.logit_bias, pool);
}

}  // namespace llmx
