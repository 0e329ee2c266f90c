#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include <vector>
#include "core/model/edit.hpp"

namespace llmx {

using Gains = std::map<HeadId, float>;

/// Parts of the model that can be taken out, in every layer. All are in by default.
struct Switches {
  bool position = true;
  bool scale = true;  // of the scores, by 1/√d_k
  bool mask = true;
  /// Off puts the identity in place of W^O. Its bias stays.
  bool output_projection = true;
  /// Off makes each sub-layer's output replace the stream.
  bool residual = true;
  /// Those of the blocks. The final norm stays, so that the logits keep their scale.
  bool norm = true;
  /// In place of the model's own.
  std::optional<Activation> activation;

  bool masks(const Config& config, int layer) const { return config.is_causal(layer) && mask; }
  /// Where a token may look. Under a mask, at itself and at what came before it; within a window, only at what is near.
  Diagonals sight(const Config& config, int layer) const {
    const Index reach = config.layers[layer].window > 0 ? config.layers[layer].window - 1 : Diagonals::kEndless;
    return {-reach, masks(config, layer) ? 0 : reach};
  }
  bool normalizes(const Config& config) const { return config.has_norms() && norm; }
  Activation activation_in(const LayerConfig& layer) const { return activation.value_or(layer.activation); }
  bool mixes_heads(const Config& config) const { return config.output_projection && output_projection; }
  float score_scale(const Config& config, int layer) const { return scale ? config.score_scale(layer) : 1; }
  bool operator==(const Switches&) const = default;
};

struct SwitchInfo {
  const char* name;  // as in --no-NAME
  const char* effect;
  bool Switches::* field;
};

constexpr std::array<SwitchInfo, 6> kSwitches = {{
    {"position", "Tell the model nothing of positions", &Switches::position},
    {"scale", "Do not divide the scores by the root of the head's width", &Switches::scale},
    {"mask", "Let tokens look at later ones", &Switches::mask},
    {"wo", "Put the identity in place of the output projection", &Switches::output_projection},
    {"residual", "Let each sub-layer replace the stream, not add to it", &Switches::residual},
    {"norm", "Leave out the norms inside the blocks", &Switches::norm},
}};

/// What a forward pass does differently from the model as trained. The weights themselves never change.
class Interventions {
 public:
  float gain(const HeadId& head) const;
  void set_gain(const HeadId& head, float gain);
  /// Only the heads whose gain is not 1.
  const Gains& gains() const { return gains_; }
  void reset_gains() { gains_.clear(); }

  Switches switches;
  /// Made in this order. A head's gain is kept apart from them, since z is shown before its gain.
  std::vector<Edit> edits;

  /// For a head or any other site, at every position. 1 takes an earlier gain back.
  void set_site_gain(const Site& site, float gain);

  float site_gain(const Site& site) const;

  /// The first layer that runs differently under `other`, or the number of layers if none does.
  int first_difference(const Interventions& other, const Config& config) const;
  /// Throws an Error if the model cannot follow them.
  void check(const Config& config) const;

  bool operator==(const Interventions&) const = default;

 private:
  Gains gains_;
};

/// Reads "HEAD=GAIN".
std::pair<HeadId, float> parse_damping(std::string_view text);

}  // namespace llmx
