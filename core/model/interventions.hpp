#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "core/model/config.hpp"

namespace llmx {

/// Which attention a head belongs to. A model with a single stack has only `main`.
enum class Stack : std::uint8_t { main, encoder, decoder, cross };

struct HeadId {
  int layer = 0;
  int index = 0;
  Stack stack = Stack::main;

  /// As on the command line: "9.6", "cross.2.1".
  std::string name() const;
  auto operator<=>(const HeadId&) const = default;
};

constexpr float kMaxGain = 2;

/// What a forward pass does differently from the model as trained. The weights themselves never change.
class Interventions {
 public:
  float gain(const HeadId& head) const;
  void set_gain(const HeadId& head, float gain);
  /// Only the heads whose gain is not 1.
  const std::map<HeadId, float>& gains() const { return gains_; }
  void reset_gains() { gains_.clear(); }

  /// Puts the identity in place of every W^O. The bias stays.
  bool skip_output_projection = false;

  /// The first layer that runs differently under `other`, or `layers` if none does.
  int first_difference(const Interventions& other, int layers) const;
  /// Throws an Error if the model cannot follow them.
  void check(const Config& config) const;

  bool operator==(const Interventions&) const = default;

 private:
  std::map<HeadId, float> gains_;
};

/// Reads "L.H=G", with an optional "enc.", "dec." or "cross." in front.
std::pair<HeadId, float> parse_damping(std::string_view text);

}  // namespace llmx
