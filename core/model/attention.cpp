#include "core/model/attention.hpp"

#include <limits>
#include "core/base/error.hpp"
#include "core/model/positions.hpp"

namespace llmx {
namespace {

/// A head's own keys or values, under those of the tokens that came before. These are `rows` of `earlier`.
Matrix after_past(const MatrixView& earlier, const std::vector<Index>& rows, const MatrixView& own) {
  Matrix all(std::ssize(rows) + own.rows(), own.cols());
  all << earlier(rows, Eigen::placeholders::all), own;
  return all;
}

/// In a rotary model, Q or K with each head normed if the model does that, and turned by its tokens' places.
Matrix placed(const Pass& pass, int layer, Hook hook, const Norm& norm, Matrix heads) {
  const Config& config = pass.model.config;
  if (config.positions != Positions::rotary) return heads;
  if (config.head_norms) {
    Eigen::Map<Matrix> each(heads.data(), heads.size() / config.d_k, config.d_k);
    each = normalize(config, norm, each);
  }
  const Rows& rows = pass.queries(layer);
  for (Index sequence = 0; pass.interventions.switches.position && sequence < pass.batch.sequences(); ++sequence) {
    auto own = heads.middleRows(rows.start(sequence), rows.length(sequence));
    own = rotated(own, rotary_angles(config, pass.tokens_before(layer, sequence), own.rows()));
  }
  return pass.observed(layer, hook, std::move(heads));
}

/// head = softmax(Q·Kᵀ / √d_k) · V, for one head and one sequence. Q is [queries, d_k]; K and V are [keys, d_k].
Matrix attend(const Pass& pass, int layer, int head, Index sequence, const MatrixView& q, const MatrixView& k,
              const MatrixView& v) {
  Matrix scores = scores_from(pass.model, pass.interventions.switches, layer, head,
                              product_with_transpose(q, k, pass.compute.pool));  // [queries, keys]
  pass.observer.on_scores(layer, head, sequence, scores);

  const Matrix pattern = softmax_rows(std::move(scores));  // every row sums to 1
  pass.observer.on_pattern(layer, head, sequence, pattern);
  return product(pattern, v, pass.compute.pool);  // [queries, d_k]
}

}  // namespace

Matrix scores_from(const Transformer& model, const Switches& switches, int layer, int head, Matrix dots) {
  const Config& config = model.config;
  dots *= switches.score_scale(config, layer);
  if (switches.position && config.has_distance_bias(layer))
    dots += distance_bias(model, layer, head, dots.rows(), dots.cols());
  // Under a mask, a token may look at itself and at what came before it.
  for (Index query = 0; switches.masks(config, layer) && query < dots.rows(); ++query)
    dots.row(query).tail(dots.rows() - query - 1).setConstant(-std::numeric_limits<float>::infinity());
  return dots;
}

Matrix run_heads(const Pass& pass, int layer, const Matrix& x) {
  const Config& config = pass.model.config;
  const AttentionWeights& weights = pass.model.weights.blocks[layer].attention;

  // Each head owns d_k of the columns. In cross-attention, keys and values come from the text that the encoder read.
  const Matrix& source = config.is_cross(layer) ? *pass.memory : x;
  Matrix q = pass.observed(layer, Hook::q, pass.project(x, weights.query));
  Matrix k = pass.observed(layer, Hook::k, pass.project(source, weights.key));
  const Matrix v = pass.observed(layer, Hook::v, pass.project(source, weights.value));
  q = placed(pass, layer, Hook::rot_q, weights.query_norm, std::move(q));
  k = placed(pass, layer, Hook::rot_k, weights.key_norm, std::move(k));

  // The heads run independently. Writing each into its own columns is all that concatenation takes.
  Matrix concat(x.rows(), config.concat_width());
  pass.compute.pool.for_each(pass.batch.sequences() * config.heads, [&](Index task) {
    throw_if_cancelled(pass.compute.stop);
    const Index sequence = task / config.heads;
    const int head = static_cast<int>(task % config.heads);
    const Rows& queries = pass.queries(layer);
    const Rows& keys = pass.keys(layer);
    const auto own = [&](auto& all) {
      return all.block(queries.start(sequence), config.head_offset(head), queries.length(sequence), config.d_k);
    };
    const auto shared = [&](const Matrix& all) { return all.middleCols(config.key_offset(head), config.d_k); };
    const MatrixView head_k = shared(k).middleRows(keys.start(sequence), keys.length(sequence));
    const MatrixView head_v = shared(v).middleRows(keys.start(sequence), keys.length(sequence));
    if (pass.tokens_before(layer, sequence) == 0) {
      own(concat) = attend(pass, layer, head, sequence, own(q), head_k, head_v);
      return;
    }
    const auto& [rows, past_k, past_v] = *pass.past;
    own(concat) = attend(pass, layer, head, sequence, own(q),
                         after_past(shared(past_k != nullptr ? (*past_k)[layer] : k), rows[sequence], head_k),
                         after_past(shared(past_v != nullptr ? (*past_v)[layer] : v), rows[sequence], head_v));
  });
  return pass.observed(layer, Hook::z, std::move(concat));
}

Matrix mix_heads(const Pass& pass, int layer, Matrix concat) {
  const Config& config = pass.model.config;
  const AttentionWeights& weights = pass.model.weights.blocks[layer].attention;
  // Scaling a head's columns is the same as scaling its band of W^O. The bias is never damped.
  for (const auto& [head, gain] : pass.interventions.gains()) {
    if (config.layer_of(head) == layer) concat.middleCols(config.head_offset(head.index), config.d_k) *= gain;
  }
  if (pass.interventions.switches.mixes_heads(config)) return pass.project(concat, weights.output);

  if (weights.output.bias.size() > 0) concat.rowwise() += weights.output.bias.row(0);
  return concat;
}

Matrix multi_head_attention(const Pass& pass, int layer, const Matrix& x) {
  return mix_heads(pass, layer, run_heads(pass, layer, x));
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
