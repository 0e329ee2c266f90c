#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace llmx {

/// Which attention a head belongs to. A model with a single stack has only `main`.
enum class Stack : std::uint8_t { main, encoder, decoder, cross };

struct HeadId {
  int block = 0;  // counted within its stack
  int index = 0;
  Stack stack = Stack::main;

  /// As on the command line: "9.6", "cross.2.1".
  std::string name() const;
  /// The same without the head: "9", "cross.2".
  std::string layer_name() const;
  HeadId sibling(int other) const { return {block, other, stack}; }

  bool operator==(const HeadId&) const = default;
  /// In the order in which they run.
  std::strong_ordering operator<=>(const HeadId& other) const;
};

/// Cuts "enc.", "dec." or "cross." off the front of a name.
Stack take_stack(std::string_view& name);
/// Reads "L.H", with an optional stack in front.
std::optional<HeadId> parse_head(std::string_view text);

/// A model's heads, as a row for each layer in the order of running. A layer holds one attention, so a decoder block
/// that follows an encoder is two layers: self-attention, and then cross-attention with the feed-forward part.
struct HeadGrid {
  int layers = 1, heads = 1;
  int encoder_layers = 0;  // 0 unless a decoder follows them

  HeadId head(int layer, int index) const;
  int layer_of(const HeadId& head) const;
  /// In `all()`.
  int place_of(const HeadId& head) const { return layer_of(head) * heads + head.index; }
  int blocks_in(Stack stack) const;
  bool has(const HeadId& head) const;
  /// Throws an Error that says which heads there are.
  void require(const HeadId& head) const;
  std::vector<HeadId> all() const;

  bool operator==(const HeadGrid&) const = default;
};

}  // namespace llmx
