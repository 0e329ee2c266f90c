#include "core/model/attention.hpp"

#include <limits>

#include "core/error.hpp"

namespace llmx {
namespace {

/// A token may look at itself and at what came before it.
void mask_future(Matrix& scores) {
  for (Index query = 0; query < scores.rows(); ++query) {
    scores.row(query).tail(scores.rows() - query - 1).setConstant(-std::numeric_limits<float>::infinity());
  }
}

/// A head's own keys or values, under those of the tokens that an earlier pass has read.
Matrix after_past(const Past& past, const std::vector<Matrix>& earlier, const HeadId& head, Index sequence,
                  const MatrixView& own) {
  const auto [first, count] = past.rows[sequence];
  Matrix all(count + own.rows(), own.cols());
  all.topRows(count) = earlier[head.layer].block(first, head.index * own.cols(), count, own.cols());
  all.bottomRows(own.rows()) = own;
  return all;
}

/// head = softmax(Q·Kᵀ / √d_k) · V, for one head and one sequence. Q is [queries, d_k]; K and V are [keys, d_k].
Matrix attend(const Pass& pass, const HeadId& head, Index sequence, const MatrixView& q, const MatrixView& k,
              const MatrixView& v) {
  const Config& config = pass.model.config;
  Matrix scores = product_with_transpose(q, k, pass.compute.pool);  // [queries, keys]
  scores *= pass.interventions.switches.score_scale(config, head.layer);
  if (pass.interventions.switches.masks(config)) mask_future(scores);
  pass.observer.on_scores(head, sequence, scores);

  const Matrix pattern = softmax_rows(std::move(scores));  // every row sums to 1
  pass.observer.on_pattern(head, sequence, pattern);
  return product(pattern, v, pass.compute.pool);  // [queries, d_k]
}

}  // namespace

Matrix multi_head_attention(const Pass& pass, int layer, const Matrix& x) {
  const Config& config = pass.model.config;
  const AttentionWeights& weights = pass.model.weights.blocks[layer].attention;

  // [tokens, h·d_k]: each head owns d_k of the columns.
  const Matrix q = pass.observed(layer, Hook::q, pass.project(x, weights.query));
  const Matrix k = pass.observed(layer, Hook::k, pass.project(x, weights.key));
  const Matrix v = pass.observed(layer, Hook::v, pass.project(x, weights.value));

  // The heads run independently. Writing each into its own columns is all that concatenation takes.
  Matrix concat(x.rows(), config.concat_width());
  pass.compute.pool.for_each(pass.batch.sequences() * config.heads, [&](Index task) {
    throw_if_cancelled(pass.compute.stop);
    const Index sequence = task / config.heads;
    const HeadId head{layer, static_cast<int>(task % config.heads)};
    const auto part = [&](auto& all) {
      return all.block(pass.batch.start(sequence), config.head_offset(head.index), pass.batch.length(sequence),
                       config.d_k);
    };
    if (const Past* past = pass.past) {
      part(concat) = attend(pass, head, sequence, part(q), after_past(*past, past->keys, head, sequence, part(k)),
                            after_past(*past, past->values, head, sequence, part(v)));
    } else {
      part(concat) = attend(pass, head, sequence, part(q), part(k), part(v));
    }
  });
  for (const auto& [head, row, values] : pass.replacements) {
    if (head.layer == layer) concat.block(row, config.head_offset(head.index), values.rows(), config.d_k) = values;
  }
  pass.observer.on_activation(layer, Hook::z, concat);

  // Scaling a head's columns is the same as scaling its band of W^O. The bias is never damped.
  for (const auto& [head, gain] : pass.interventions.gains()) {
    if (head.layer == layer) concat.middleCols(config.head_offset(head.index), config.d_k) *= gain;
  }
  if (pass.interventions.switches.mixes_heads(config)) return pass.project(concat, weights.output);

  if (config.output_projection) concat.rowwise() += weights.output.bias.row(0);
  return concat;
}

Matrix head_contribution(const Transformer& model, const Interventions& interventions, const HeadId& head,
                         const MatrixView& z, ThreadPool& pool) {
  const Config& config = model.config;
  const Index offset = config.head_offset(head.index);
  const MatrixView report = z.middleCols(offset, config.d_k);
  if (interventions.switches.mixes_heads(config)) {
    return model.weights.blocks[head.layer].attention.output.weight.multiply_band(report, offset, pool);
  }
  Matrix own_columns = Matrix::Zero(z.rows(), config.d_model);
  own_columns.middleCols(offset, config.d_k) = report;
  return own_columns;
}

}  // namespace llmx
