#include "app/platform/window.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace llmx::platform {

std::vector<std::string> distinct_monitor_names(std::span<const std::string> names) {
  std::vector<std::string> distinct;
  for (const std::string& name : names)
    distinct.push_back(std::ranges::count(names, name) > 1 ? fmt::format("{} ({})", name, distinct.size() + 1) : name);
  return distinct;
}

std::size_t choose_monitor(std::span<const std::string> names, const std::string& wanted) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (wanted == names[i] || wanted == std::to_string(i + 1)) return i;
  }
  return std::min<std::size_t>(1, names.size() - 1);
}

}  // namespace llmx::platform
