#include "core/model/gradient.hpp"

#include <ranges>
#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/math/kernels.hpp"
#include "core/model/attention.hpp"
#include "core/model/directions.hpp"
#include "core/model/experts.hpp"
#include "core/model/forward.hpp"

namespace llmx {
namespace {

void accumulate(Matrix& sum, Matrix term) {
  if (sum.size() > 0) kernels::add(all_values(sum), term.data());
  sum = std::move(term);
}

Matrix column_sums(const Matrix& values) {
  Matrix sums = Matrix::Zero(1, values.cols());
  for (Index row = 0; row < values.rows(); ++row) kernels::add(row_span(values, row), sums.data());
  return sums;
}

/// Also adds to the gradient of the norm's scale, unless that is null.
Matrix through_norm(const Config& config, const Norm& norm, const MatrixView& input, Matrix gradient, float* d_scale) {
  const kernels::NormWeights weights{norm.scale.data(), nullptr, config.norm_epsilon, !config.rms_norm};
  for (Index row = 0; row < input.rows(); ++row)
    kernels::normalize_backward({input.row(row).data(), static_cast<std::size_t>(input.cols())}, weights,
                                &gradient(row, 0), d_scale);
  return gradient;
}

/// Mirrors run_block(): each function takes the gradient at its output, and gives that at its input.
class BackwardPass {
 public:
  /// It also fills `weights`, unless that is null.
  BackwardPass(const Pass& pass, std::span<const LayerTrace> kept, const GradientListener& listener,
               Parameters* weights)
      : pass_(pass),
        config_(pass.model.config),
        switches_(pass.interventions.switches),
        kept_(kept),
        listener_(listener) {
    const auto pair_up = [&](const TensorSpec&, const auto& tensor, Matrix& gradient) {
      d_weights_[&tensor] = &gradient;
    };
    if (weights != nullptr) for_each_tensor(config_, pair_up, pass.model.weights, *weights);
  }

  Matrix layers(Matrix gradient, int first) {
    for (int layer = config_.depth() - 1; layer >= first; --layer) {
      // Every cross-attention has added its share by then.
      if (layer + 1 == config_.encoder_layers)
        gradient = through(pass_.model.weights.encoder_norm, kept_[layer][Hook::resid_post], std::move(d_memory_));
      gradient = block(layer, std::move(gradient));
    }
    return gradient;
  }

  Matrix through(const Norm& norm, const MatrixView& input, Matrix gradient) const {
    if (d_weights_.empty()) return through_norm(config_, norm, input, std::move(gradient), nullptr);
    if (config_.has_norm_shifts()) *d_weights_.at(&norm.shift) = column_sums(gradient);
    return through_norm(config_, norm, input, std::move(gradient),
                        d_weights_.at(&norm.scale)->setZero(1, input.cols()).data());
  }

  /// `input` is only read for the weights' gradients.
  Matrix through(const PackedMatrix& weight, const Matrix& input, const Matrix& gradient) const {
    if (!d_weights_.empty()) *d_weights_.at(&weight) = transpose_product(input, gradient, pass_.compute.pool);
    throw_if_cancelled(pass_.compute.stop);
    return weight.multiply_by_transpose(gradient, pass_.compute.pool);
  }

 private:
  Matrix through(const Linear& linear, const Matrix& input, const Matrix& gradient) const {
    if (d_weights_.contains(&linear.bias)) *d_weights_.at(&linear.bias) = column_sums(gradient);
    return through(linear.weight, input, gradient);
  }

  Matrix reached(int layer, Hook hook, Matrix gradient) const {
    if (listener_) listener_(layer, hook, gradient);
    pass_.edit_gradient(layer, hook, gradient);
    return gradient;
  }

  Matrix block(int layer, Matrix d_stream) {
    const BlockWeights& weights = pass_.model.weights.blocks[layer];
    const std::vector<SubLayer> wiring = wiring_of(config_.layers[layer]);
    const auto unnormed = [&](const Norm& norm, Hook input, Matrix gradient) {
      return switches_.norm ? through(norm, kept_[layer][input], std::move(gradient)) : std::move(gradient);
    };
    std::map<Hook, Matrix> d_streams;
    d_streams[wiring.back().leaves] = std::move(d_stream);
    for (const SubLayer& sub : wiring | std::views::reverse) {
      Matrix gradient = reached(layer, sub.leaves, std::move(d_streams[sub.leaves]));
      if (sub.norms_sum())
        gradient = reached(layer, sub.sum, unnormed(sub.norm(weights), sub.sum, std::move(gradient)));
      if (sub.is_added(switches_)) accumulate(d_streams[sub.adds_to], gradient);
      gradient = reached(layer, sub.output, std::move(gradient));
      if (sub.norms_output())
        gradient = reached(layer, sub.result, unnormed(sub.output_norm(weights), sub.result, std::move(gradient)));
      gradient =
          reached(layer, sub.input, sub.is_attention() ? attention(layer, gradient) : feed_forward(layer, gradient));
      if (sub.norms_input) gradient = unnormed(sub.norm(weights), sub.reads, std::move(gradient));
      accumulate(d_streams[sub.reads], std::move(gradient));
    }
    return reached(layer, Hook::resid_pre, std::move(d_streams[Hook::resid_pre]));
  }

  Matrix feed_forward(int layer, const Matrix& d_output) const {
    const BlockWeights& weights = pass_.model.weights.blocks[layer];
    const LayerTrace& kept = kept_[layer];
    const Matrix& input = kept[Hook::mlp_in];
    const Activation activation = switches_.activation_in(config_.layers[layer]);
    const Routing& routing = config_.layers[layer].routing;
    Matrix d_wide = through(weights.narrow, kept[routing.experts > 0 ? Hook::expert : Hook::mlp_post], d_output);
    Matrix d_shares;
    if (routing.experts > 0) {
      d_wide = reached(layer, Hook::expert, std::move(d_wide));
      d_shares = sum_for_each_expert(d_wide.cwiseProduct(kept[Hook::mlp_post]), routing.experts);
      d_wide = weighted_by_shares(std::move(d_wide), kept[Hook::routing]);
    }
    d_wide = reached(layer, Hook::mlp_post, std::move(d_wide));
    Matrix d_input;
    if (config_.layers[layer].gated) {
      const Matrix gate = activate(activation, kept[Hook::mlp_pre], pass_.compute.pool);  // [tokens, d_ff]
      d_input = through(weights.widen_linear, input, reached(layer, Hook::mlp_linear, d_wide.cwiseProduct(gate)));
      d_wide.array() *= kept[Hook::mlp_linear].array();
    }
    d_wide = activate_backward(activation, kept[Hook::mlp_pre], std::move(d_wide), pass_.compute.pool);
    accumulate(d_input, through(weights.widen, input, reached(layer, Hook::mlp_pre, std::move(d_wide))));
    if (routing.experts > 0) {
      Matrix d_scores = route_backward(routing, kept[Hook::router], reached(layer, Hook::routing, std::move(d_shares)));
      accumulate(d_input, through(weights.router, input, reached(layer, Hook::router, std::move(d_scores))));
    }
    return d_input;
  }

  /// From Q or K as they meet to their projection's output, `before`.
  Matrix unplaced(int layer, Hook before, const Norm& norm, Matrix gradient) const {
    gradient = turn_by_place(pass_, layer, std::move(gradient), -1);
    if (config_.layers[layer].head_norms)
      rows_for(norm, gradient) = through(norm, rows_for(norm, kept_[layer][before]), rows_for(norm, gradient));
    return gradient;
  }

  /// Mirrors attend(): from `d_z`, it sets the head's part of `d_q`, and adds to those of `d_k` and `d_v`.
  void attend(HeadSlice& head, const Matrix& d_z, Matrix& d_q, Matrix& d_k, Matrix& d_v) const {
    ThreadPool& pool = pass_.compute.pool;
    const LayerConfig& layer = config_.layers[head.layer];
    const LayerTrace& kept = kept_[head.layer];
    const MatrixView q = head.of_queries(kept[matched_queries(layer)]);
    const MatrixView k = head.keys(kept[matched_keys(layer)]);
    const Matrix& pattern = kept.patterns[head.sequence * config_.heads + head.head];
    Observer keep_nothing;
    const Matrix unedited = head.is_edited(Hook::pattern) ? shares_of(head, q, k, keep_nothing) : Matrix();
    const Matrix& shares = unedited.size() > 0 ? unedited : pattern;
    const float scale = switches_.score_scale(config_, head.layer);

    Matrix d_dots = product_with_transpose(head.of_queries(d_z), head.values(kept[Hook::v]), pool);  // [queries, keys]
    head.edit(Hook::pattern, d_dots, /*is_gradient=*/true);
    for (Index query = 0; query < shares.rows(); ++query) {
      const float expected = d_dots.row(query).dot(shares.row(query));
      d_dots.row(query).array() = (d_dots.row(query).array() - expected) * shares.row(query).array() * scale;
    }
    head.edit(Hook::scores, d_dots, /*is_gradient=*/true);
    if (layer.score_cap > 0) d_dots.array() *= cap_slopes(head, q, k).array();

    // Each row of d_dots sums to 0, so here too only the keys' differences count.
    const bool is_huge = scale * std::abs(q.row(q.rows() - 1).dot(k.row(0))) > kHugeScore && head.ignores_shift();
    const Index computed = pass_.keys(head.layer).length(head.sequence);
    head.of_queries(d_q) = is_huge ? product(d_dots, less_first_key(k), pool) : product(d_dots, k, pool);
    head.of_keys(d_k) += transpose_product(d_dots, q, pool).bottomRows(computed);
    head.of_keys(d_v) += transpose_product(pattern, head.of_queries(d_z), pool).bottomRows(computed);
  }

  Matrix attention(int layer, const Matrix& d_output) {
    const AttentionWeights& weights = pass_.model.weights.blocks[layer].attention;
    Matrix concat = d_weights_.empty() ? Matrix() : kept_[layer][Hook::z];
    if (concat.size() > 0) pass_.apply_gains(layer, concat);
    Matrix d_z = switches_.mixes_heads(config_) ? through(weights.output, concat, d_output) : d_output;
    pass_.apply_gains(layer, d_z);
    d_z = through_directions(pass_, layer, reached(layer, Hook::z, std::move(d_z)), [&](Matrix& gradient) {
      if (listener_) listener_(layer, Hook::direction, gradient);
    });

    Matrix d_q(d_z.rows(), d_z.cols());
    Matrix d_k = Matrix::Zero(pass_.keys(layer).size(), config_.key_width());
    Matrix d_v = d_k;
    for_each_head(pass_, layer, [&](HeadSlice& head) { attend(head, d_z, d_q, d_k, d_v); });
    if (config_.layers[layer].rotation) {
      d_q = unplaced(layer, Hook::q, weights.query_norm, reached(layer, Hook::rot_q, std::move(d_q)));
      d_k = unplaced(layer, Hook::k, weights.key_norm, reached(layer, Hook::rot_k, std::move(d_k)));
    }

    const Matrix& input = kept_[layer][Hook::attn_in];
    Matrix d_input = through(weights.query, input, reached(layer, Hook::q, std::move(d_q)));
    Matrix& d_source = config_.is_cross(layer) ? d_memory_ : d_input;
    accumulate(d_source, through(weights.key, input, reached(layer, Hook::k, std::move(d_k))));
    accumulate(d_source, through(weights.value, input, reached(layer, Hook::v, std::move(d_v))));
    return d_input;
  }

  const Pass& pass_;
  const Config& config_;
  const Switches& switches_;
  std::span<const LayerTrace> kept_;
  const GradientListener& listener_;
  std::map<const void*, Matrix*> d_weights_;  // for each of the model's tensors
  Matrix d_memory_;
};

bool is_needed_for_gradients(const Config& config, const LayerConfig& layer, Hook hook) {
  if (hook == Hook::q || hook == Hook::k) return layer.head_norms || !layer.rotation;
  if (hook == Hook::resid_post) return config.has_encoder();
  if (is_of_router(hook) || hook == Hook::mlp_post) return layer.routing.experts > 0;
  if ((hook >= Hook::v && hook <= Hook::rot_k) || hook == Hook::mlp_pre || hook == Hook::mlp_linear) return true;
  return std::ranges::any_of(wiring_of(layer), [&](const SubLayer& sub) {
    return hook == (sub.norms_sum() ? sub.sum : sub.reads) || (sub.norms_output() && hook == sub.result);
  });
}

}  // namespace

void GradientRecorder::on_activation(int layer, Hook hook, const Matrix& values) {
  const bool is_kept = is_needed_for_gradients(config_, config_.layers[layer], hook) || more_.contains(hook);
  // The base class makes room for the patterns when it is shown Q.
  if (is_kept || hook == Hook::q) LayerRecorder::on_activation(layer, hook, values);
}

void require_memory_for_gradients(const Config& config, const Batch& batch, double more_bytes) {
  double values = 0;
  for (Index sequence = 0; sequence < batch.sequences(); ++sequence) {
    const auto tokens = static_cast<double>(batch.length(sequence) + batch.rows(true).length(sequence));
    values += tokens * (3.0 * config.d_model + 5.0 * config.concat_width() +
                        (config.experts() > 0 ? 4.0 : 3.0) * config.d_ff + config.heads * tokens);
  }
  require_memory(sizeof(float) * values * config.depth() + more_bytes, "Following gradients through these prompts");
}

void run_backward(const Pass& pass, std::span<const LayerTrace> kept, Matrix gradient, const GradientListener& listener,
                  int first) {
  BackwardPass(pass, kept, listener, nullptr).layers(std::move(gradient), first);
}

Parameters weight_gradients(const Pass& pass, std::span<const LayerTrace> kept, const Matrix& d_logits,
                            const GradientListener& listener) {
  const Config& config = pass.model.config;
  const Weights& weights = pass.model.weights;
  if (config.output != Output::next_token || config.has_encoder() || config.norms_embedding ||
      config.embedding_scale != 1 || config.logit_cap > 0)
    throw Error("Only a plain decoder's weights can be trained. Choose one, such as the sandbox.");
  Parameters gradients{.blocks = std::vector<BlockOf<Matrix>>(config.depth())};
  BackwardPass backward(pass, kept, listener, &gradients);
  const Matrix& stream = kept.back()[Hook::resid_post];
  Matrix d_stream =
      backward.through(pass.model.unembedding(), read_out(pass.model, stream, pass.compute.pool), d_logits);
  if (config.has_final_norm()) d_stream = backward.through(weights.final_norm, stream, std::move(d_stream));
  d_stream = backward.layers(std::move(d_stream), 0);

  // What no token used has no gradient, and neither has what a switch took out.
  const auto fill = [](const TensorSpec& spec, Matrix& gradient) {
    if (gradient.size() == 0) gradient.setZero(spec.rows, spec.cols);
  };
  for_each_tensor(config, fill, gradients);
  const bool adds_positions = config.positions() == Positions::learned && pass.interventions.switches.position;
  for (Index sequence = 0; sequence < pass.batch.sequences(); ++sequence) {
    for (Index position = 0; position < pass.batch.length(sequence); ++position) {
      const Index row = pass.batch.start(sequence) + position;
      gradients.embedding.col(pass.batch.ids()[row]) += d_stream.row(row).transpose();
      if (adds_positions) gradients.positions.row(position) += d_stream.row(row);
    }
  }
  return gradients;
}

Matrix normalize_backward(const Config& config, const Norm& norm, const MatrixView& input, Matrix gradient) {
  return through_norm(config, norm, input, std::move(gradient), nullptr);
}

Matrix output_column(const Transformer& model, const MatrixView& stream, TokenId token, ThreadPool& pool) {
  const float cap = model.config.logit_cap;
  Matrix column = model.unembedding().read_block({0, token, model.config.d_model, 1}).transpose();
  if (cap > 0) column *= cap_slopes(Matrix{{logit_of(model, read_out(model, stream, pool), token)}}, cap)(0, 0);
  return column;
}

Matrix mean_output_columns(const Transformer& model, const MatrixView& logits, ThreadPool& pool) {
  // GPT-2's columns have a large part in common, which cancels only if every probability counts. A float32 sum that
  // holds the large ones would drop the smallest, so each kind has a row of its own.
  constexpr float kSmall = 1e-5F;
  const Index rows = logits.rows();
  Matrix shares = softmax_rows(logits);
  for (Index row = 0; row < rows; ++row) shares.row(row) /= static_cast<float>(shares.row(row).cast<double>().sum());
  if (model.config.logit_cap > 0) shares.array() *= cap_slopes(logits, model.config.logit_cap).array();
  Matrix split(2 * rows, shares.cols());
  split.topRows(rows) = (shares.array() < kSmall).select(shares, 0);
  split.bottomRows(rows) = shares - split.topRows(rows);
  const Matrix sums = model.unembedding().multiply_by_transpose(split, pool);
  return sums.topRows(rows) + sums.bottomRows(rows);
}

Matrix read_out_backward(const Transformer& model, const MatrixView& stream, Matrix gradient, ThreadPool& pool) {
  const Config& config = model.config;
  const Weights& weights = model.weights;
  gradient *= config.output_scale;
  if (!config.has_dense_head())
    return config.has_final_norm() ? normalize_backward(config, weights.final_norm, stream, std::move(gradient))
                                   : gradient;
  const Matrix dense = weights.dense.weight.multiply(dense_input(model, stream), weights.dense.bias, pool);
  if (config.has_final_norm())
    gradient = normalize_backward(config, weights.final_norm, activate(config.head_activation, dense, pool),
                                  std::move(gradient));
  gradient = weights.dense.weight.multiply_by_transpose(
      activate_backward(config.head_activation, dense, std::move(gradient), pool), pool);
  if (!config.norms_before_dense()) return gradient;
  return normalize_backward(config, weights.encoder_norm, stream, std::move(gradient));
}

}  // namespace llmx
