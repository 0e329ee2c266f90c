#include "core/families/model.hpp"

#include <boost/pfr.hpp>
#include "core/base/checksum.hpp"
#include "core/base/error.hpp"

namespace llmx {
namespace {

std::string hash_of(const Matrix& values, const Compute& /*compute*/) {
  return quick_hash(std::as_bytes(std::span(values.data(), values.size())));
}

/// In strips that stay in the processor's cache, and whose width does not depend on its panels.
std::string hash_of(const PackedMatrix& values, const Compute& compute) {
  constexpr Index kStripWidth = 96;
  std::vector<std::string> hashes(ceil_div(values.cols(), kStripWidth));
  compute.pool.for_each(std::ssize(hashes), [&](Index strip) {
    throw_if_cancelled(compute.stop);
    const Index first = strip * kStripWidth;
    const Cells cells{0, first, values.rows(), std::min(kStripWidth, values.cols() - first)};
    hashes[strip] = hash_of(values.read_block(cells), compute);
  });
  return joined(hashes, "");
}

/// Users' runs hold hashes of exactly this text, so it never changes.
std::string released_settings(const Config& c) {
  const LayerConfig& layer = c.layers[0];
  const Rotation turn = layer.rotation.value_or(Rotation());
  return (layer.parallel || turn.unturned > 0 ? fmt::format("{} {}", layer.parallel, turn.unturned) : "") +
         fmt::format("{}", std::tuple(c.heads, c.d_k, c.encoder_layers, fmt::underlying(layer.activation),
                                      c.norm_epsilon, c.has_decoder(), layer.scale_by_d_k, layer.scale_by_layer,
                                      c.rms_norm, layer.norm == NormPlace::sum, fmt::underlying(c.positions()),
                                      turn.base, turn.factor, turn.slow, turn.fast, turn.trained_context,
                                      c.farthest_distance, c.padding_token.value_or(-1), fmt::underlying(c.output),
                                      fmt::underlying(c.head_activation), c.output_scale));
}

/// What that text and the tensors' names and shapes tell of a config, and what decides no number. Any other field has
/// its default here, so this never changes either.
Config as_released(const Config& c) {
  Config known{.layers = {},
               .d_model = c.d_model,
               .heads = c.heads,
               .d_k = c.d_k,
               .d_ff = c.d_ff,
               .vocabulary = c.vocabulary,
               .context = c.context,
               .encoder_layers = c.encoder_layers,
               .heads_per_key = c.heads_per_key,
               .output_projection = c.output_projection,
               .norm_epsilon = c.norm_epsilon,
               .rms_norm = c.rms_norm,
               .norms_embedding = c.norms_embedding,
               .distance_buckets = c.distance_buckets,
               .farthest_distance = c.farthest_distance,
               .padding_token = c.padding_token,
               .sentence_types = c.sentence_types,
               .decoder_start = c.decoder_start,
               .output = c.output,
               .tied_embeddings = c.tied_embeddings,
               .mask_token = c.mask_token,
               .labels = c.labels,
               .head_activation = c.head_activation,
               .output_scale = c.output_scale,
               .predicted_tokens = c.predicted_tokens};
  const LayerConfig& first = c.layers[0];
  std::optional<Rotation> turn = first.rotation;
  if (turn) turn = {turn->base, turn->factor, turn->slow, turn->fast, turn->trained_context, turn->unturned};
  for (int layer = 0; layer < c.depth(); ++layer) {
    const LayerConfig& own = c.layers[layer];
    known.layers.push_back({.causal = c.has_decoder() && !c.in_encoder(layer) && !c.is_cross(layer),
                            .rotation = turn,
                            .head_norms = own.head_norms,
                            .has_distance_bias = first.has_distance_bias && !c.is_cross(layer),
                            .scale_by_d_k = first.scale_by_d_k,
                            .scale_by_layer = first.scale_by_layer,
                            .qkv_bias = own.qkv_bias,
                            .output_bias = own.output_bias,
                            .has_feed_forward = own.has_feed_forward,
                            .activation = first.activation,
                            .gated = own.gated,
                            .feed_forward_bias = own.feed_forward_bias,
                            .norm = first.norm,
                            .parallel = first.parallel});
  }
  return known;
}

/// Visits every field, however deep, and gives such as " config.layers.3.window=8" for each one that differs.
template <class Value>
std::string differences(const std::string& name, const Value& own, const Value& known) {
  std::string text;
  if constexpr (std::is_aggregate_v<Value>) {
    boost::pfr::for_each_field(own, [&]<class Place>(const auto& field, Place /*unused*/) {
      text += differences(fmt::format("{}.{}", name, boost::pfr::get_name<Place::value, Value>()), field,
                          boost::pfr::get<Place::value>(known));
    });
  } else if constexpr (std::ranges::range<Value>) {
    for (std::size_t at = 0; at < own.size(); ++at)
      text += differences(fmt::format("{}.{}", name, at), own[at],
                          at < known.size() ? known[at] : typename Value::value_type());
  } else if constexpr (requires { own.has_value(); }) {
    text = differences(name, own.has_value(), known.has_value()) +
           differences(name, own.value_or(typename Value::value_type()), known.value_or(typename Value::value_type()));
  } else if (own != known) {
    text = fmt::format(" {}={}", name, static_cast<double>(own));
  }
  return text;
}

}  // namespace

std::string weights_hash(const Transformer& model, const Compute& compute) {
  std::string parts = released_settings(model.config) + differences("config", model.config, as_released(model.config));
  const auto add = [&](const TensorSpec& spec, const auto& tensor) {
    parts += fmt::format("\n{} {} {} {}", spec.name(), spec.rows, spec.cols, hash_of(tensor, compute));
  };
  for_each_tensor(model.config, add, model.weights);
  return quick_hash(parts);
}

}  // namespace llmx
