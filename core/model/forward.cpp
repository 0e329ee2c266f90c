#include "core/model/forward.hpp"

#include <algorithm>
#include "core/base/error.hpp"
#include "core/math/kernels.hpp"
#include "core/model/attention.hpp"
#include "core/model/experts.hpp"
#include "core/model/positions.hpp"

namespace llmx {
namespace {

Matrix rows_wanted(const Pass& pass, const Matrix& all) { return all(pass.wanted_rows, Eigen::placeholders::all); }

/// Heads from an earlier pass have had the edits of its interventions.
Matrix observed_again(const Pass& pass, int layer, Matrix heads) {
  const Interventions none;
  const Pass own{pass.model, pass.batch, none, pass.observer, pass.compute, pass.past, pass.memory, {}, pass.edits};
  return own.observed(layer, Hook::z, std::move(heads));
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
  return vectors *= model.config.embedding_scale;
}

Matrix sentence_vectors(const Transformer& model, const Prompt& prompt) {
  Matrix vectors(std::ssize(prompt.ids), model.config.d_model);
  for (Index at = 0; at < vectors.rows(); ++at)
    vectors.row(at) = model.weights.sentences.row(std::min(prompt.sentence_of(at), model.config.sentence_types - 1));
  return vectors;
}

Matrix embed(const Pass& pass, int layer) {
  const Config& config = pass.model.config;
  const Weights& weights = pass.model.weights;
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
    if (config.positions() == Positions::learned && pass.interventions.switches.position)
      own += position_vectors(pass.model, ids, pass.tokens_before(layer, sequence));
  }
  return config.norms_embedding ? normalize(config, weights.embedding_norm, stream) : stream;
}

Matrix feed_forward(const Pass& pass, int layer, const Matrix& x) {
  if (pass.model.config.experts() > 0) return run_experts(pass, layer, x);
  const Config& config = pass.model.config;
  const BlockWeights& block = pass.model.weights.blocks[layer];
  Matrix wide = pass.observed(layer, Hook::mlp_pre, pass.project(x, block.widen));
  wide = activate(pass.interventions.switches.activation_in(config.layers[layer]), std::move(wide), pass.compute.pool);
  if (config.layers[layer].gated)
    wide = multiply_cells(std::move(wide), pass.observed(layer, Hook::mlp_linear, pass.project(x, block.widen_linear)),
                          pass.compute.pool);
  return pass.project(pass.observed(layer, Hook::mlp_post, std::move(wide)), block.narrow);
}

Matrix read_stream(const Pass& pass, int layer, const SubLayer& sub, const Matrix& stream) {
  const bool norms = sub.norms_input && pass.interventions.switches.norm;
  return pass.observed(
      layer, sub.input,
      norms ? normalize(pass.model.config, sub.norm(pass.model.weights.blocks[layer]), stream) : stream);
}

Matrix run_block(const Pass& pass, int layer, Matrix stream, Matrix heads) {
  throw_if_cancelled(pass.compute.stop);
  const Config& config = pass.model.config;
  const BlockWeights& block = pass.model.weights.blocks[layer];
  const Switches& switches = pass.interventions.switches;

  std::map<Hook, Matrix> streams;  // as it enters, and as each sub-layer leaves it
  streams[Hook::resid_pre] = pass.observed(layer, Hook::resid_pre, std::move(stream));
  const auto read = [&](const SubLayer& sub) { return read_stream(pass, layer, sub, streams[sub.reads]); };
  const auto write = [&](const SubLayer& sub, Matrix result) {
    if (sub.norms_output()) {
      result = pass.observed(layer, sub.result, std::move(result));
      if (switches.norm) result = normalize(config, sub.output_norm(block), result);
    }
    Matrix sum = pass.observed(layer, sub.output, std::move(result));
    if (sub.is_added(switches)) kernels::add(all_values(streams[sub.adds_to]), sum.data());
    if (sub.norms_sum()) {
      sum = pass.observed(layer, sub.sum, std::move(sum));
      if (switches.norm) sum = normalize(config, sub.norm(block), sum);
    }
    streams[sub.leaves] = pass.observed(layer, sub.leaves, std::move(sum));
  };

  const std::vector<SubLayer> wiring = wiring_of(config.layers[layer]);
  heads = heads.size() > 0 ? observed_again(pass, layer, std::move(heads)) : run_heads(pass, layer, read(wiring[0]));
  // No row hears of another after the last heads, so the unwanted ones can go, unless an edit must still find its own.
  const bool drops_rows = layer + 1 == config.depth() && !pass.wanted_rows.empty();
  const bool drops_now = drops_rows && !pass.has_edit_after(layer, Hook::z);
  if (drops_now) {
    for (Matrix* all : {&heads, &streams[Hook::resid_pre]}) *all = rows_wanted(pass, *all);
  }
  write(wiring[0], mix_heads(pass, layer, std::move(heads)));
  if (wiring.size() > 1) write(wiring[1], feed_forward(pass, layer, read(wiring[1])));

  Matrix& result = streams[wiring.back().leaves];
  return drops_rows && !drops_now ? rows_wanted(pass, result) : std::move(result);
}

Matrix encoder_memory(const Transformer& model, const Matrix& stream) {
  return normalize(model.config, model.weights.encoder_norm, stream);
}

Matrix run_layers(Pass pass, int first, Matrix stream, Matrix first_heads) {
  return run_layers(pass, {first, pass.model.config.depth()}, std::move(stream),
                    [&](int) { return std::exchange(first_heads, {}); });
}

Matrix run_layers(Pass pass, LayerRange range, Matrix stream, const std::function<Matrix(int)>& known_heads) {
  Matrix memory;
  for (int layer = range.first; layer < range.end; ++layer) {
    stream = run_block(pass, layer, std::move(stream), known_heads(layer));
    if (layer + 1 != pass.model.config.encoder_layers) continue;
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

Matrix dense_input(const Transformer& model, const MatrixView& stream) {
  if (!model.config.norms_before_dense()) return stream;
  return normalize(model.config, model.weights.encoder_norm, stream);
}

Matrix read_out(const Transformer& model, const MatrixView& stream, ThreadPool& pool) {
  const Config& config = model.config;
  const Weights& weights = model.weights;
  Matrix rows = dense_input(model, stream);
  if (config.has_dense_head())
    rows = activate(config.head_activation, weights.dense.weight.multiply(rows, weights.dense.bias, pool), pool);
  if (config.has_final_norm()) rows = normalize(config, weights.final_norm, rows);
  return rows *= config.output_scale;
}

Matrix logits_of(const Transformer& model, const MatrixView& stream, ThreadPool& pool) {
  if (!model.config.predicts()) throw Error("This checkpoint has no output head, so it predicts nothing.");
  return capped(model.unembedding().multiply(read_out(model, stream, pool), model.weights.logit_bias, pool),
                model.config.logit_cap);
}

float logit_of(const Transformer& model, const Matrix& read_row, TokenId token) {
  Matrix logit = read_row * model.unembedding().read_block({0, token, model.config.d_model, 1});
  if (model.weights.logit_bias.size() > 0) logit(0, 0) += model.weights.logit_bias(0, token);
  return capped(std::move(logit), model.config.logit_cap)(0, 0);
}

}  // namespace llmx
