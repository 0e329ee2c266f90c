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

Matrix rotary_speeds(const Config& config, int layer, Index tokens) {
  const Rotation rotation = config.layers[layer].rotation.value_or(Rotation());
  const bool is_long = !rotation.long_slowdowns.empty() && tokens > rotation.trained_context;
  const std::vector<float>& slowdowns = is_long ? rotation.long_slowdowns : rotation.slowdowns;
  Matrix speeds(1, config.turned_pairs(layer));
  for (Index pair = 0; pair < speeds.cols(); ++pair) {
    const float slowdown = slowdowns.empty() ? 1 : slowdowns[pair];
    float& speed = speeds(0, pair) = 1 / (slowdown * std::pow(rotation.base, static_cast<float>(pair) / speeds.cols()));
    if (rotation.factor == 1) continue;
    const float turns = rotation.trained_context * speed / (2 * std::numbers::pi_v<float>);
    const float kept = std::clamp((turns - rotation.slow) / (rotation.fast - rotation.slow), 0.0F, 1.0F);
    speed = std::lerp(speed / rotation.factor, speed, kept);
  }
  return speeds;
}

Matrix rotary_angles(const Config& config, int layer, Index first, Index count) {
  const Matrix speeds = rotary_speeds(config, layer, first + count);
  Matrix angles(count, speeds.cols());
  for (Index at = 0; at < count; ++at) angles.row(at) = speeds * static_cast<float>(first + at);
  return angles;
}

void rotate(Eigen::Ref<Matrix> heads, const MatrixView& angles, Index d_k, float stretch) {
  const Index pairs = angles.cols();
  Eigen::ArrayXf cosines(pairs), sines(pairs), turned(pairs);
  for (Index row = 0; row < heads.rows(); ++row) {
    cosines = stretch * angles.row(row).array().cos();
    sines = stretch * angles.row(row).array().sin();
    for (Index col = 0; col < heads.cols(); col += d_k) {
      Eigen::Map<Eigen::ArrayXf> x(&heads(row, col), pairs), y(&heads(row, col) + pairs, pairs);
      turned = x * cosines - y * sines;
      y = y * cosines + x * sines;
      x = turned;
    }
  }
}

Matrix rotated(Matrix heads, const Matrix& angles, Index d_k) {
  rotate(heads, angles, d_k);
  return heads;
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
