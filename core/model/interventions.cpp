#include "core/model/interventions.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/error.hpp"

namespace llmx {
namespace {

constexpr std::array<std::string_view, 4> kStackPrefixes = {"", "enc.", "dec.", "cross."};

template <class Number>
bool parse_number(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

}  // namespace

std::string HeadId::name() const {
  return fmt::format("{}{}.{}", kStackPrefixes.at(static_cast<std::size_t>(stack)), layer, index);
}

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

int Interventions::first_difference(const Interventions& other, int layers) const {
  if (switches != other.switches) return 0;
  int first = layers;
  for (const auto* side : {this, &other}) {
    for (const auto& entry : side->gains_) {
      if (gain(entry.first) != other.gain(entry.first)) first = std::min(first, entry.first.layer);
    }
  }
  return first;
}

void Interventions::check(const Config& config) const {
  for (const auto& [head, gain] : gains_) {
    if (head.stack != Stack::main) {
      throw Error("There is no head {}: this model has a single stack, so name heads as LAYER.HEAD.", head.name());
    }
    if (head.layer < 0 || head.layer >= config.layers || head.index < 0 || head.index >= config.heads) {
      throw Error("There is no head {}: this model's layers go from 0 to {}, and its heads from 0 to {}.", head.name(),
                  config.layers - 1, config.heads - 1);
    }
    if (std::isnan(gain) || gain < 0 || gain > kMaxGain) {
      throw Error("The gain {} of head {} is out of range. Use 0 (muted) to {}; 1 is as trained.", gain, head.name(),
                  kMaxGain);
    }
  }
  if (!switches.output_projection && !config.output_is_square()) {
    throw Error("The output projection is {} × {}, and only a square one can be replaced by the identity.",
                config.concat_width(), config.d_model);
  }
}

std::optional<HeadId> parse_head(std::string_view text) {
  HeadId head;
  for (std::size_t stack = 1; stack < kStackPrefixes.size() && head.stack == Stack::main; ++stack) {
    if (!text.starts_with(kStackPrefixes.at(stack))) continue;
    head.stack = static_cast<Stack>(stack);
    text.remove_prefix(kStackPrefixes.at(stack).size());
  }
  const std::size_t dot = text.find('.');
  if (dot == std::string_view::npos || !parse_number(text.substr(0, dot), head.layer) ||
      !parse_number(text.substr(dot + 1), head.index))
    return std::nullopt;
  return head;
}

std::pair<HeadId, float> parse_damping(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::optional<HeadId> head = parse_head(text.substr(0, equals));
  float gain = 1;
  if (equals == std::string_view::npos || !head || !parse_number(text.substr(equals + 1), gain)) {
    throw Error("\"{}\" is not a head and a gain. Write LAYER.HEAD=GAIN, such as 0.2=0.5.", text);
  }
  return {*head, gain};
}

}  // namespace llmx
