#include "core/model/attention.hpp"

#include <limits>
#include "core/math/masked_products.hpp"
#include "core/model/directions.hpp"
#include "core/model/positions.hpp"

namespace llmx {
namespace {

constexpr float kUnseen = -std::numeric_limits<float>::infinity();

Mask mask_of(const HeadSlice& head) {
  return head.pass.interventions.switches.masks(head.pass.model.config, head.layer) ? Mask::causal : Mask::none;
}

/// The keys that one of the head's queries may look at. The queries are the last of the keys' tokens.
std::span<float> seen_by(const HeadSlice& head, Matrix& values, Index query) {
  const Diagonals sight = head.pass.interventions.switches.sight(head.pass.model.config, head.layer);
  const Index own = values.cols() - values.rows() + query;
  const Index first = std::max<Index>(0, own + sight.lowest);
  return row_span(values, query).subspan(first, std::min(values.cols(), own + sight.highest + 1) - first);
}

void hide_unseen(const HeadSlice& head, Matrix& values, float hidden) {
  for (Index query = 0; query < values.rows(); ++query) {
    const std::span<float> row = row_span(values, query), seen = seen_by(head, values, query);
    std::fill(row.data(), seen.data(), hidden);
    std::fill(seen.data() + seen.size(), row.data() + row.size(), hidden);
  }
}

Matrix scaled(const HeadSlice& head, Matrix dots) {
  const Transformer& model = head.pass.model;
  const Switches& switches = head.pass.interventions.switches;
  dots *= switches.score_scale(model.config, head.layer);
  if (switches.position && model.config.has_distance_bias(head.layer))
    dots += distance_bias(model, head.layer, head.head, dots.rows(), dots.cols());
  return capped(std::move(dots), model.config.layers[head.layer].score_cap);
}

/// head = softmax(Q·Kᵀ / √d_k) · V, for one head and one sequence. Q is [queries, d_k]; K and V are [keys, d_k].
Matrix attend(const HeadSlice& head, const MatrixView& q, const MatrixView& k, const MatrixView& v) {
  Matrix pattern = shares_of(head, q, k, head.pass.observer);  // every row sums to 1
  if (head.is_edited(Hook::pattern)) {
    head.edit(Hook::pattern, pattern);
    hide_unseen(head, pattern, 0);
  }
  head.pass.observer.on_pattern(head.layer, head.head, head.sequence, pattern);
  return product(pattern, v, mask_of(head), head.pass.compute.pool);  // [queries, d_k]
}

/// Q or K of a rotary model: it is normed, if the model does that, and turned by its token's place.
Matrix placed(const Pass& pass, int layer, const Norm& norm, Matrix heads) {
  const Config& config = pass.model.config;
  if (config.layers[layer].head_norms) rows_for(norm, heads) = normalize(config, norm, rows_for(norm, heads));
  return turn_by_place(pass, layer, std::move(heads));
}

}  // namespace

Matrix less_first_key(const MatrixView& k) { return k.rowwise() - k.row(0); }

Matrix scores_from(const HeadSlice& head, Matrix dots) {
  Matrix scores = scaled(head, std::move(dots));
  head.edit(Hook::scores, scores);
  hide_unseen(head, scores, kUnseen);
  return scores;
}

Matrix shares_of(const HeadSlice& head, const MatrixView& q, const MatrixView& k, Observer& observer) {
  const Pass& pass = head.pass;
  Matrix dots = product_with_transpose(q, k, mask_of(head), pass.compute.pool);  // [queries, keys]
  const float size =
      dots.col(0).cwiseAbs().maxCoeff() * pass.interventions.switches.score_scale(pass.model.config, head.layer);
  Matrix scores = scores_from(head, std::move(dots));
  observer.on_scores(head.layer, head.head, head.sequence, scores);
  if (size > kHugeScore && head.ignores_shift())
    scores = scores_from(head, product_with_transpose(q, less_first_key(k), mask_of(head), pass.compute.pool));
  if (!head.is_edited(Hook::scores)) return softmax_rows(std::move(scores));
  return (scores.array() == kUnseen).select(0, softmax_rows(scores));  // also in a row that is wholly blocked
}

Matrix cap_slopes(const HeadSlice& head, const MatrixView& q, const MatrixView& k) {
  return cap_slopes(scaled(head, product_with_transpose(q, k, head.pass.compute.pool)),
                    head.pass.model.config.layers[head.layer].score_cap);
}

Matrix run_heads(const Pass& pass, int layer, const Matrix& x) {
  const Config& config = pass.model.config;
  const AttentionWeights& weights = pass.model.weights.blocks[layer].attention;

  // Each head owns d_k of the columns. In cross-attention, keys and values come from the text that the encoder read.
  const Matrix& source = config.is_cross(layer) ? *pass.memory : x;
  Matrix q = pass.observed(layer, Hook::q, pass.project(x, weights.query));
  Matrix k = pass.observed(layer, Hook::k, pass.project(source, weights.key));
  const Matrix v = pass.observed(layer, Hook::v, pass.project(source, weights.value));
  if (config.layers[layer].rotation) {
    q = pass.observed(layer, Hook::rot_q, placed(pass, layer, weights.query_norm, std::move(q)));
    k = pass.observed(layer, Hook::rot_k, placed(pass, layer, weights.key_norm, std::move(k)));
  }

  // The heads run independently. Writing each into its own columns is all that concatenation takes.
  Matrix concat(x.rows(), config.concat_width());
  for_each_head(pass, layer, [&](HeadSlice& head) {
    head.of_queries(concat) = attend(head, head.of_queries(q), head.keys(k), head.values(v));
  });
  return pass.observed(layer, Hook::z, edit_directions(pass, layer, std::move(concat)));
}

Matrix mix_heads(const Pass& pass, int layer, Matrix concat) {
  const AttentionWeights& weights = pass.model.weights.blocks[layer].attention;
  // Scaling a head's columns is the same as scaling its band of W^O. The bias is never damped.
  pass.apply_gains(layer, concat);
  if (pass.interventions.switches.mixes_heads(pass.model.config)) return pass.project(concat, weights.output);

  if (weights.output.bias.size() > 0) concat.rowwise() += weights.output.bias.row(0);
  return concat;
}

Matrix head_contribution(const Transformer& model, const Interventions& interventions, const HeadId& head,
                         const MatrixView& z, ThreadPool& pool) {
  const Config& config = model.config;
  const Index offset = config.head_offset(head.index);
  const MatrixView report = z.middleCols(offset, config.d_k);
  if (interventions.switches.mixes_heads(config)) {
    return model.weights.blocks[config.layer_of(head)].attention.output.weight.multiply_band(report, offset, pool);
  }
  Matrix own_columns = Matrix::Zero(z.rows(), config.d_model);
  own_columns.middleCols(offset, config.d_k) = report;
  return own_columns;
}

}  // namespace llmx
