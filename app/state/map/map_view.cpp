#include "app/state/map/map_view.hpp"

#include <algorithm>

namespace llmx {

std::string_view name_of(const Camera& camera) {
  return camera.part == MapPart::matrix ? kTensorNames.at(static_cast<std::size_t>(camera.tensor))
                                        : kMapPartNames.at(static_cast<std::size_t>(camera.part));
}

std::optional<Camera> camera_named(std::string_view name) {
  if (const auto* part = std::ranges::find(kMapPartNames, name); part != kMapPartNames.end())
    return Camera{.part = static_cast<MapPart>(part - kMapPartNames.begin())};
  if (const auto* matrix = std::ranges::find(kTensorNames, name); matrix != kTensorNames.end())
    return Camera{.part = MapPart::matrix, .tensor = static_cast<Tensor>(matrix - kTensorNames.begin())};
  return std::nullopt;
}

}  // namespace llmx
