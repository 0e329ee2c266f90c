#include "core/families/rotation.hpp"

#include <numbers>
#include "core/base/error.hpp"
#include "core/families/family.hpp"

namespace llmx {
namespace {

constexpr double kLargestFactor = 1e6;

/// Peng et al., "YaRN". Between the pair that turns "beta_fast" times over the trained context and the one that turns
/// "beta_slow" times, the speeds go over from the trained ones to the slowed ones.
void read_yarn(const Fields& rope, double factor, int pairs, Rotation& rotation) {
  const auto pair_that_turns = [&](const char* key, double usual) {
    const double turns = rope.number(key, 1e-6, kLargestFactor, usual);
    return pairs * std::log(rotation.trained_context / (2 * std::numbers::pi * turns)) / std::log(rotation.base);
  };
  if (rotation.base <= 1) throw Error("{}: YaRN needs a rope_theta above 1.", rope.source());
  const bool truncates = rope.flag("truncate", true);
  const double fast = pair_that_turns("beta_fast", 32), slow = pair_that_turns("beta_slow", 1);
  const double first = std::max(0.0, truncates ? std::floor(fast) : fast);
  const double last = std::min(2.0 * pairs - 1, truncates ? std::ceil(slow) : slow);
  for (int pair = 0; pair < pairs; ++pair) {
    const double slowed = std::clamp((pair - first) / (first == last ? 1e-3 : last - first), 0.0, 1.0);
    rotation.slowdowns.push_back(static_cast<float>(1 / std::lerp(1.0, 1 / factor, slowed)));
  }
  const auto stretch = [&](double weight) { return 1 + 0.1 * weight * std::log(std::max(1.0, factor)); };
  const double own = rope.number("mscale", 0, 100, 0), of_all = rope.number("mscale_all_dim", 0, 100, 0);
  rotation.stretch = static_cast<float>(own > 0 && of_all > 0 ? stretch(own) / stretch(of_all) : stretch(1));
}

/// Ding et al., "LongRoPE".
void read_long_rope(const Fields& rope, double factor, int pairs, Rotation& rotation) {
  for (const auto& [key, list] :
       {std::pair{"short_factor", &rotation.slowdowns}, {"long_factor", &rotation.long_slowdowns}}) {
    *list = rope.reals(key, 1e-3, kLargestFactor);
    if (std::ssize(*list) != pairs)
      rope.reject(key, fmt::format("{} numbers, one for each pair of columns that turns", pairs));
  }
  rotation.stretch =
      static_cast<float>(std::sqrt(1 + std::log(std::max(1.0, factor)) / std::log(rotation.trained_context)));
}

void read_scaling(const Fields& config, const Fields& rope, int context, int pairs, Rotation& rotation) {
  const char* type_key = rope.has("rope_type") ? "rope_type" : "type";
  const std::string type = rope.text(type_key, "default");
  if (type == "default") return;
  if (type == "linear") return rotation.slowdowns.assign(pairs, rope.real("factor", 1, kLargestFactor));

  constexpr const char* kTrained = "original_max_position_embeddings";
  rotation.trained_context =
      (config.has(kTrained) ? config : rope).integer(kTrained, 2, kLongestContext, std::max(2, context));
  if (type == "llama3") {
    rotation.factor = rope.real("factor", 1, kLargestFactor);
    rotation.slow = rope.real("low_freq_factor", 0, kLargestFactor);
    rotation.fast = rope.real("high_freq_factor", 0, kLargestFactor);
    if (rotation.fast <= rotation.slow) rope.reject("high_freq_factor", "above low_freq_factor");
    return;
  }
  const double factor = rope.number("factor", 1, kLargestFactor, 1.0 * context / rotation.trained_context);
  // The first Phi-3 checkpoints have two other names for long RoPE.
  if (type == "longrope" || type == "su" || (type == "yarn" && rope.has("long_factor"))) {
    read_long_rope(rope, factor, pairs, rotation);
  } else if (type == "yarn") {
    read_yarn(rope, factor, pairs, rotation);
  } else {
    rope.reject(type_key, "one that LLM Explorer implements: default, linear, llama3, yarn or longrope");
  }
  rotation.stretch = rope.real("attention_factor", 1e-3, 100, rotation.stretch);
}

Rotation rotation_from(const Fields& config, const Fields& rope, const Config& sizes, double base,
                       double turned_share) {
  turned_share = rope.number("partial_rotary_factor", 0, 1, config.number("partial_rotary_factor", 0, 1, turned_share));
  const auto turned = static_cast<int>(sizes.d_k * turned_share);
  if (turned == 0 || turned % 2 != 0) {
    throw Error(
        "{}: {} of a head's {} columns are turned, and rotary positions need an even width. Check head_dim and the "
        "share that is turned.",
        config.source(), turned, sizes.d_k);
  }
  Rotation rotation{.base = rope.real("rope_theta", 1, 1e30, base), .unturned = sizes.d_k - turned};
  read_scaling(config, rope, sizes.context, turned / 2, rotation);
  return rotation;
}

/// The object under that key, or an empty one.
Json object_or_empty(const Fields& fields, const char* key) {
  if (fields.has(key) && !fields.get(key).is_object()) fields.reject(key, "an object");
  return fields.has(key) ? fields.get(key) : Json::object();
}

}  // namespace

Rotation read_rotation(const Fields& config, const Config& sizes, double base, double turned_share) {
  const bool is_earlier = config.has("rope_scaling") && !config.get("rope_scaling").empty();
  const Json rope = object_or_empty(config, is_earlier ? "rope_scaling" : "rope_parameters");
  return rotation_from(config, Fields(rope, config.source()), sizes, config.number("rope_theta", 1, 1e30, base),
                       turned_share);
}

void read_two_rotations(const Fields& config, const RotationKeys& full, const RotationKeys& sliding, Config& result) {
  const Json both = object_or_empty(config, "rope_parameters");
  for (LayerConfig& layer : result.layers) {
    const RotationKeys& keys = layer.window > 0 ? sliding : full;
    Json rope =
        object_or_empty(Fields(both, config.source()), layer.window > 0 ? "sliding_attention" : "full_attention");
    if (keys.is_scaled) rope.update(object_or_empty(config, "rope_scaling"));
    layer.rotation = rotation_from(config, Fields(rope, config.source()), result,
                                   config.number(keys.base_key, 1, 1e30, keys.usual_base), 1);
    if (layer.rotation->unturned > 0)
      throw Error("{}: this family turns the whole of each head. Take out partial_rotary_factor.", config.source());
  }
}

}  // namespace llmx
