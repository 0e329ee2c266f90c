#include "core/model/head.hpp"

#include <fmt/format.h>
#include <array>
#include <charconv>
#include <tuple>
#include "core/base/error.hpp"

namespace llmx {
namespace {

constexpr std::array<std::string_view, 4> kStackPrefixes = {"", "enc.", "dec.", "cross."};

bool parse_number(std::string_view text, int& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

std::string HeadId::layer_name() const {
  return fmt::format("{}{}", kStackPrefixes.at(static_cast<std::size_t>(stack)), block);
}

std::string HeadId::name() const { return fmt::format("{}.{}", layer_name(), index); }

std::strong_ordering HeadId::operator<=>(const HeadId& other) const {
  const auto key = [](const HeadId& id) { return std::tuple(id.stack > Stack::encoder, id.block, id.stack, id.index); };
  return key(*this) <=> key(other);
}

Stack take_stack(std::string_view& name) {
  for (std::size_t stack = 1; stack < kStackPrefixes.size(); ++stack) {
    if (!name.starts_with(kStackPrefixes.at(stack))) continue;
    name.remove_prefix(kStackPrefixes.at(stack).size());
    return static_cast<Stack>(stack);
  }
  return Stack::main;
}

std::optional<HeadId> parse_head(std::string_view text) {
  HeadId head{.stack = take_stack(text)};
  const std::size_t dot = text.find('.');
  if (dot == std::string_view::npos || !parse_number(text.substr(0, dot), head.block) ||
      !parse_number(text.substr(dot + 1), head.index))
    return std::nullopt;
  return head;
}

HeadId HeadGrid::head(int layer, int index) const {
  if (layer < encoder_layers) return {layer, index, Stack::encoder};
  if (encoder_layers == 0) return {layer, index};
  const int after = layer - encoder_layers;
  return {after / 2, index, after % 2 == 0 ? Stack::decoder : Stack::cross};
}

int HeadGrid::layer_of(const HeadId& head) const {
  if (head.stack <= Stack::encoder) return head.block;
  return encoder_layers + 2 * head.block + (head.stack == Stack::cross ? 1 : 0);
}

int HeadGrid::blocks_in(Stack stack) const {
  if (encoder_layers == 0) return stack == Stack::main ? layers : 0;
  if (stack == Stack::main) return 0;
  return stack == Stack::encoder ? encoder_layers : (layers - encoder_layers) / 2;
}

bool HeadGrid::has(const HeadId& head) const {
  return head.block >= 0 && head.block < blocks_in(head.stack) && head.index >= 0 && head.index < heads;
}

void HeadGrid::require(const HeadId& head) const {
  if (has(head)) return;
  if (blocks_in(head.stack) > 0) {
    throw Error("There is no head {}: this model's layers go from 0 to {}, and its heads from 0 to {}.", head.name(),
                blocks_in(head.stack) - 1, heads - 1);
  }
  throw Error("There is no head {}: this model has {}.", head.name(),
              encoder_layers == 0 ? "a single stack, so name heads as LAYER.HEAD"
                                  : "an encoder and a decoder, so name heads as enc.L.H, dec.L.H or cross.L.H");
}

std::vector<HeadId> HeadGrid::all() const {
  std::vector<HeadId> ids;
  for (int layer = 0; layer < layers; ++layer) {
    for (int index = 0; index < heads; ++index) ids.push_back(head(layer, index));
  }
  return ids;
}

}  // namespace llmx
