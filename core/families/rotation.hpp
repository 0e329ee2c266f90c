#pragma once

#include "core/base/json.hpp"
#include "core/model/config.hpp"

/// Rotary positions and their scalings, from config.json. transformers 5 gathers in "rope_parameters" what earlier
/// versions keep in "rope_scaling", and beside it.
namespace llmx {

/// `base` and `turned_share` hold where config.json does not give them by the names that most families use.
Rotation read_rotation(const Fields& config, const Config& sizes, double base = 10000, double turned_share = 1);

/// Where one kind of layer finds its rotation in a config of the earlier form.
struct RotationKeys {
  const char* base_key;
  double usual_base;
  bool is_scaled;  // by "rope_scaling"
};
/// For a model whose layers with a window turn at other speeds than those without. The windows must be set.
void read_two_rotations(const Fields& config, const RotationKeys& full, const RotationKeys& sliding, Config& result);

}  // namespace llmx
