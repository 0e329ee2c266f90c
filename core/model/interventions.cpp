#include "core/model/interventions.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/platform.hpp"

namespace llmx {
namespace {

void check_gain(float gain, const std::string& owner) {
  if (gain >= kMinGain && gain <= kMaxGain) return;
  throw Error("The gain {} of {} is out of range. Use {} to {}; 0 mutes, and 1 is as trained.", gain, owner, kMinGain,
              kMaxGain);
}

}  // namespace

float Interventions::gain(const HeadId& head) const {
  const auto found = gains_.find(head);
  return found == gains_.end() ? 1.0F : found->second;
}

void Interventions::set_gain(const HeadId& head, float gain) {
  if (gain == 1) {
    gains_.erase(head);
  } else {
    gains_[head] = gain;
  }
}

void Interventions::set_site_gain(const Site& site, float gain) {
  if (const auto head = site.head(); head && site.hook == Hook::z) return set_gain(*head, gain);
  std::erase_if(edits, [&](const Edit& edit) { return edit.site == site && edit.is_gain(); });
  if (gain != 1) edits.push_back({.site = site, .scale = gain});
}

float Interventions::site_gain(const Site& site) const {
  if (const auto head = site.head(); head && site.hook == Hook::z) return gain(*head);
  const auto found = std::ranges::find_if(edits, [&](const Edit& edit) { return edit.site == site && edit.is_gain(); });
  return found == edits.end() ? 1 : found->scale;
}

int Interventions::first_difference(const Interventions& other, const Config& config) const {
  if (switches != other.switches) return 0;
  int first = config.depth();
  for (const auto* side : {this, &other}) {
    for (const auto& entry : side->gains_) {
      if (gain(entry.first) != other.gain(entry.first)) first = std::min(first, config.layer_of(entry.first));
    }
    if (edits == other.edits) continue;
    for (const Edit& edit : side->edits) first = std::min(first, config.layer_of(edit.site.layer));
  }
  return first;
}

void Interventions::check(const Config& config) const {
  for (const auto& [head, gain] : gains_) {
    config.grid().require(head);
    check_gain(gain, "head " + head.name());
  }
  for (const Edit& edit : edits) {
    edit.site.require(config);
    if (edit.kind != EditKind::add) check_gain(edit.scale, edit.site.name());
    if (!(std::abs(edit.scale) <= kMaxStrength))
      throw Error("The strength {} at {} is out of range. Use {} to {}.", edit.scale, edit.site.name(), -kMaxStrength,
                  kMaxStrength);
    if (!edit.fits(config))
      throw Error("The edit of {} was made for another model or site. Take it out.", edit.site.name());
  }
  if (!switches.output_projection && !config.output_is_square()) {
    throw Error("The output projection is {} × {}, and only a square one can be replaced by the identity.",
                config.concat_width(), config.d_model);
  }
}

std::pair<HeadId, float> parse_damping(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::optional<HeadId> head = parse_head(text.substr(0, equals));
  float gain = 1;
  const std::string_view number = text.substr(equals + 1);
  const auto [end, error] = read_float(number, gain);
  if (equals == std::string_view::npos || !head || error != std::errc() || end != std::to_address(number.end())) {
    throw Error("\"{}\" is not a head and a gain. Write LAYER.HEAD=GAIN, such as 0.2=0.5.", text);
  }
  return {*head, gain};
}

}  // namespace llmx
