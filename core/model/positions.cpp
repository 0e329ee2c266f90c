#include "core/model/positions.hpp"

#include <algorithm>
#include <numbers>

namespace llmx {

Matrix position_vectors(const Transformer& model, std::span<const TokenId> ids, Index first) {
  const std::optional<TokenId> padding = model.config.padding_token;
  Matrix vectors(std::ssize(ids), model.config.d_model);
  Index next = padding ? first + *padding + 1 : first;
  for (Index at = 0; at < vectors.rows(); ++at)
    vectors.row(at) = model.weights.positions.row(ids[at] == padding ? ids[at] : next++);
  return vectors;
}

Matrix rotary_angles(const Config& config, int layer, Index first, Index count) {
  const Rotation rotation = config.layers[layer].rotation.value_or(Rotation());
  Matrix angles(count, config.turned_pairs(layer));
  for (Index pair = 0; pair < angles.cols(); ++pair) {
    float speed = 1 / std::pow(rotation.base, static_cast<float>(pair) / angles.cols());
    if (rotation.factor != 1) {
      const float turns = rotation.trained_context * speed / (2 * std::numbers::pi_v<float>);
      const float kept = std::clamp((turns - rotation.slow) / (rotation.fast - rotation.slow), 0.0F, 1.0F);
      speed = std::lerp(speed / rotation.factor, speed, kept);
    }
    for (Index at = 0; at < count; ++at) angles(at, pair) = speed * static_cast<float>(first + at);
  }
  return angles;
}

Matrix rotated(const MatrixView& heads, const Matrix& angles, Index d_k) {
  const Index half = angles.cols();
  Matrix turned = heads;
  for (Index row = 0; row < heads.rows(); ++row) {
    for (Index pair = 0; pair < half; ++pair) {
      const float cosine = std::cos(angles(row, pair));
      const float sine = std::sin(angles(row, pair));
      for (Index col = pair; col < heads.cols(); col += d_k) {
        turned(row, col) = heads(row, col) * cosine - heads(row, col + half) * sine;
        turned(row, col + half) = heads(row, col + half) * cosine + heads(row, col) * sine;
      }
    }
  }
  return turned;
}

int distance_bucket(const Config& config, int layer, Index distance) {
  // A layer that looks both ways gives half of the table to each.
  const bool causal = config.is_causal(layer);
  const int buckets = causal ? config.distance_buckets : config.distance_buckets / 2;
  const int first = !causal && distance > 0 ? buckets : 0;
  const Index apart = causal ? std::max<Index>(0, -distance) : std::abs(distance);
  const int exact = buckets / 2;
  if (apart < exact) return first + static_cast<int>(apart);
  // In float32, as in training: a distance on the edge of two rows must round to the same one.
  const auto range = static_cast<float>(std::log(1.0 * config.farthest_distance / exact));
  const float beyond = std::log(static_cast<float>(apart) / exact) / range * (buckets - exact);
  return first + std::min(buckets - 1, exact + static_cast<int>(beyond));
}

const Matrix& distance_table(const Transformer& model, int layer) {
  return model.config.is_causal(layer) ? model.weights.decoder_distances : model.weights.encoder_distances;
}

Matrix distance_bias(const Transformer& model, int layer, int head, Index queries, Index keys) {
  Eigen::RowVectorXf by_distance(keys + queries - 1);
  for (Index at = 0; at < by_distance.size(); ++at)
    by_distance[at] = distance_table(model, layer)(distance_bucket(model.config, layer, at - (keys - 1)), head);
  Matrix bias(queries, keys);
  for (Index query = 0; query < queries; ++query) bias.row(query) = by_distance.segment(queries - 1 - query, keys);
  return bias;
}

}  // namespace llmx
