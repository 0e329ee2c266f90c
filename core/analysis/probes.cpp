#include "core/analysis/probes.hpp"

#include "core/base/error.hpp"
#include "core/math/random.hpp"
#include "core/model/forward.hpp"

namespace llmx {
namespace {

Matrix embeddings_of(const Transformer& model, TokenId first, Index count) {
  return model.weights.embedding.read_block({0, first, model.config.d_model, count});
}

Matrix unit_variance(Random& random, Index rows, Index cols) {
  Matrix values(rows, cols);
  for (float& value : values.reshaped<Eigen::RowMajor>()) value = std::sqrt(3.0F) * random.symmetric();
  return values;
}

}  // namespace

float embedding_similarity(const Transformer& model, TokenId a, TokenId b) {
  return embeddings_of(model, a, 1).normalized().col(0).dot(embeddings_of(model, b, 1).normalized().col(0));
}

std::vector<Neighbour> nearest_tokens(const Transformer& model, TokenId id, int count,
                                      const std::vector<TokenId>& among, const Compute& compute) {
  constexpr int kAtOnce = 96;
  const int vocabulary = model.config.vocabulary;
  const Matrix direction = embeddings_of(model, id, 1).normalized().transpose();
  Matrix similarities = model.weights.embedding.multiply(direction, Matrix(), compute.pool);
  compute.pool.for_each((vocabulary + kAtOnce - 1) / kAtOnce, [&](Index chunk) {
    throw_if_cancelled(compute.stop);
    const auto first = static_cast<TokenId>(chunk * kAtOnce);
    const Matrix block = embeddings_of(model, first, std::min(kAtOnce, vocabulary - first));
    similarities.middleCols(first, block.cols()).array() /= block.colwise().norm().array().max(1e-12F);
  });

  std::vector<Neighbour> neighbours;
  for (TokenId other = 0; other < vocabulary; ++other) {
    if (other != id && (among.empty() || contains(among, other))) neighbours.push_back({other, similarities(0, other)});
  }
  const auto kept = std::min<Index>(count, std::ssize(neighbours));
  std::ranges::partial_sort(neighbours, neighbours.begin() + kept, std::greater(), &Neighbour::similarity);
  neighbours.resize(kept);
  return neighbours;
}

std::vector<ScalePoint> measure_scale(const Compute& compute) {
  constexpr Index kTokens = 16;
  constexpr Index kWidth = 512;
  constexpr int kTrials = 8;
  Random random(0);
  std::vector<ScalePoint> points;
  for (int d_k = 1; d_k <= 256; d_k *= 2) {
    ScalePoint point{d_k, {}, {}};
    for (int trial = 0; trial < kTrials; ++trial) {
      const Matrix x = unit_variance(random, kTokens, kWidth) / std::sqrt(static_cast<float>(kWidth));
      const Matrix q = product(x, unit_variance(random, kWidth, d_k), compute.pool);
      const Matrix k = product(x, unit_variance(random, kWidth, d_k), compute.pool);
      Matrix scores = product_with_transpose(q, k, compute.pool);
      for (std::size_t scaled = 0; scaled < 2; ++scaled) {
        const Matrix weights = softmax_rows(scores);
        point.variance.at(scaled) += (scores.array() - scores.mean()).square().mean() / kTrials;
        point.gradient.at(scaled) += (weights.array() * (1 - weights.array())).sum() / (kTokens * kTrials);
        scores /= std::sqrt(static_cast<float>(d_k));
      }
    }
    points.push_back(point);
  }
  return points;
}

WidthTrial try_width(int d_k, Index keys) {
  constexpr int kDraws = 200;
  WidthTrial trial;
  for (int draw = kDraws - 1; draw >= 0; --draw) {
    // A product of two random signs is a random sign.
    trial.dots.setZero(keys);
    for (Index key = 0; key < keys; ++key) {
      Random random(draw, key);
      for (int column = 0; column < d_k; ++column) trial.dots[key] += random.chance(0.5F) ? 1 : -1;
    }
    Matrix scores(2, keys);
    scores << trial.dots, trial.dots / std::sqrt(static_cast<float>(d_k));
    trial.shares = softmax_rows(scores);
    for (Index scaled = 0; scaled < 2; ++scaled)
      trial.largest_share.at(scaled) += trial.shares.row(scaled).maxCoeff() / kDraws;
  }
  return trial;
}

std::vector<LensReading> logit_lens(const Transformer& model, const Trace& trace, int top, const Compute& compute) {
  const Config& config = model.config;
  const bool halfway = config.depth() <= 4 && !config.has_encoder() && !contains(trace.layers, nullptr);
  std::vector<LensReading> readings;
  Matrix rows(0, config.d_model);
  const auto read = [&](int layer, bool after_attention, const Matrix& stream) {
    rows.conservativeResize(rows.rows() + 1, Eigen::NoChange);
    rows.bottomRows(1) = stream.row(output_row(config, trace.prompt.ids));
    readings.push_back({layer, after_attention, {}, 0});
  };
  read(-1, false, *trace.inputs[config.encoder_layers]);
  for (int layer = config.encoder_layers; layer < config.depth(); ++layer) {
    if (halfway) read(layer, true, (*trace.layers[layer])[Hook::resid_mid]);
    if (config.has_feed_forward(layer)) read(layer, false, *trace.outputs[layer]);
  }
  const Matrix logits = logits_of(model, rows, compute.pool);
  const TokenId winner = best_token(trace.logits);
  for (Index i = 0; i < logits.rows(); ++i) {
    readings[i].top = top_candidates(logits.row(i), top);
    readings[i].final_probability = softmax_rows(logits.row(i))(0, winner);
  }
  return readings;
}

Matrix PatternDisplay::apply(const Matrix& pattern, const PatternDisplay& keys) const {
  const Index size = groups.back() + 1;
  Matrix shown = Matrix::Zero(size, keys.groups.back() + 1);
  for (Index query = 0; query < pattern.rows(); ++query) {
    for (Index key = 0; groups[query] >= 0 && key < pattern.cols(); ++key) {
      if (keys.groups[key] >= 0) shown(groups[query], keys.groups[key]) += pattern(query, key);
    }
  }
  for (Index row = 0; row < size; ++row) shown.row(row) /= std::max(shown.row(row).sum(), 1e-20F);
  return shown;
}

std::vector<HeadLink> find_links(const Transformer& model, const Trace& trace, Stack stack, Index from, Index to,
                                 const Compute& compute) {
  const Config& config = model.config;
  std::vector<HeadLink> links;
  for (int layer = 0; layer < config.depth(); ++layer) {
    if (config.head(layer, 0).stack != stack) continue;
    const LayerFlow flow = measure_layer(model, trace, layer, from, compute);
    for (int head = 0; head < config.heads; ++head)
      links.push_back({config.head(layer, head), flow.attention(head, to)});
  }
  std::ranges::stable_sort(links, std::greater(), &HeadLink::attention);
  return links;
}

}  // namespace llmx
