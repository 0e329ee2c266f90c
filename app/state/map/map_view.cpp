#include "app/state/map/map_view.hpp"

#include <algorithm>
#include "core/base/names.hpp"

namespace llmx {

std::string_view name_of(const Camera& camera) {
  return camera.part == MapPart::matrix ? info_of(camera.tensor).name : name_of(camera.part, kMapPartNames);
}

std::vector<std::string_view> map_matrix_names() {
  constexpr std::array kOnlyInTheLesson = {Tensor::dots,          Tensor::scores,
                                           Tensor::contribution,  Tensor::attn_out_change,
                                           Tensor::distance_bias, Tensor::mlp_gate};
  std::vector<std::string_view> names(kTensorNames.begin(), kTensorNames.end());
  for (const Tensor tensor : kOnlyInTheLesson) std::erase(names, info_of(tensor).name);
  return names;
}

std::optional<Camera> camera_named(std::string_view name) {
  if (contains(kMapPartNames, name)) return Camera{.part = named<MapPart>(name, kMapPartNames)};
  if (!contains(map_matrix_names(), name)) return std::nullopt;
  return Camera{.part = MapPart::matrix, .tensor = named<Tensor>(name, kTensorNames)};
}

}  // namespace llmx
