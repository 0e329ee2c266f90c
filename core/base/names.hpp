#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace llmx {

/// `names` spell an enum's values in their order, as files and the command line do.
template <class Enum>
std::string_view name_of(Enum value, std::span<const std::string_view> names) {
  return names[static_cast<std::size_t>(value)];
}
/// `name` must be one of `names`.
template <class Enum>
Enum named(std::string_view name, std::span<const std::string_view> names) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

}  // namespace llmx
