#include "core/model/experts.hpp"

namespace llmx {
namespace {

constexpr auto kAllColumns = Eigen::placeholders::all;

/// The tokens for which `values` has anything but 0.
std::vector<Index> tokens_in_use(const MatrixView& values) {
  std::vector<Index> rows;
  for (Index row = 0; row < values.rows(); ++row) {
    if (!values.row(row).isZero(0)) rows.push_back(row);
  }
  return rows;
}

Matrix widen_for_chosen(const Pass& pass, const Matrix& x, const Linear& linear, const Matrix& shares) {
  const Index width = pass.model.config.expert_width();
  Matrix wide = Matrix::Zero(x.rows(), linear.weight.cols());
  pass.compute.pool.for_each(shares.cols(), [&](Index expert) {
    const std::vector<Index> rows = tokens_in_use(shares.middleCols(expert, 1));
    if (rows.empty()) return;
    wide(rows, Eigen::seqN(expert * width, width)) =
        linear.weight.multiply_columns(Matrix(x(rows, kAllColumns)), expert * width, width, pass.compute.pool);
  });
  return wide;
}

/// It goes by the values and not by the router, since an edit may have filled the band of an expert that was not
/// chosen.
Matrix narrow_those_in_use(const Pass& pass, const Matrix& weighted, const Linear& linear) {
  const Config& config = pass.model.config;
  std::vector<std::vector<Index>> rows(config.experts());
  std::vector<Matrix> writes(config.experts());
  pass.compute.pool.for_each(config.experts(), [&](Index expert) {
    const Index first = expert * config.expert_width();
    const MatrixView band = weighted.middleCols(first, config.expert_width());
    rows[expert] = tokens_in_use(band);
    if (!rows[expert].empty())
      writes[expert] = linear.weight.multiply_band(Matrix(band(rows[expert], kAllColumns)), first, pass.compute.pool);
  });
  Matrix sum = Matrix::Zero(weighted.rows(), config.d_model);
  for (int expert = 0; expert < config.experts(); ++expert) {
    for (Index at = 0; const Index row : rows[expert]) sum.row(row) += writes[expert].row(at++);
  }
  return sum;
}

}  // namespace

Matrix route(const Routing& routing, const Matrix& scores) {
  const Matrix chances = softmax_rows(scores);
  if (!chances.allFinite()) return Matrix::Constant(scores.rows(), scores.cols(), NAN);  // they have no order
  Matrix shares = Matrix::Zero(scores.rows(), scores.cols());
  for (Index row = 0; row < scores.rows(); ++row) {
    const std::vector<Index> order = ranked<Index>(scores.cols(), [&](Index expert) { return scores(row, expert); });
    for (const Index expert : first_few(order, routing.chosen)) shares(row, expert) = chances(row, expert);
    if (routing.rescales) shares.row(row) /= shares.row(row).sum();
  }
  return shares;
}

Matrix route_backward(const Routing& routing, const Matrix& scores, const Matrix& d_shares) {
  const Matrix shares = route(routing, scores);
  // Rescaled shares are a softmax over the chosen alone.
  const Matrix chances = routing.rescales ? shares : softmax_rows(scores);
  const Matrix terms = shares.cwiseProduct(d_shares);
  return terms.array() - chances.array().colwise() * terms.array().rowwise().sum();
}

Matrix weighted_by_shares(Matrix neurons, const Matrix& shares) {
  Matrix::Map(neurons.data(), shares.size(), neurons.cols() / shares.cols()).array().colwise() *=
      Eigen::ArrayXf::Map(shares.data(), shares.size());
  return neurons;
}

Matrix sum_for_each_expert(const Matrix& neurons, Index experts) {
  Matrix sums(neurons.rows(), experts);
  Eigen::VectorXf::Map(sums.data(), sums.size()) =
      Matrix::Map(neurons.data(), sums.size(), neurons.cols() / experts).rowwise().sum();
  return sums;
}

Matrix run_experts(const Pass& pass, int layer, const Matrix& x) {
  const LayerConfig& own = pass.model.config.layers[layer];
  const BlockWeights& block = pass.model.weights.blocks[layer];
  ThreadPool& pool = pass.compute.pool;
  const Matrix scores = pass.observed(layer, Hook::router, pass.project(x, block.router));
  const Matrix shares = pass.observed(layer, Hook::routing, route(own.routing, scores));

  Matrix wide = pass.observed(layer, Hook::mlp_pre, widen_for_chosen(pass, x, block.widen, shares));
  wide = activate(pass.interventions.switches.activation_in(own), std::move(wide), pool);
  const Matrix content = pass.observed(layer, Hook::mlp_linear, widen_for_chosen(pass, x, block.widen_linear, shares));
  wide = pass.observed(layer, Hook::mlp_post, multiply_cells(std::move(wide), content, pool));
  return narrow_those_in_use(pass, pass.observed(layer, Hook::expert, weighted_by_shares(std::move(wide), shares)),
                             block.narrow);
}

}  // namespace llmx
