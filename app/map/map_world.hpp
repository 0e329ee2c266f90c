#pragma once

#include "app/map/map_layout.hpp"
#include "app/state/run_request.hpp"

namespace llmx {

constexpr double kNearestSpan = 10;  // cells

/// What is in view: a rectangle twice as wide as it is high, in cells. A stage of another shape shows more around it.
struct MapFrame {
  double x = 0, y = 0;  // its middle
  double span = 1;      // its width

  static MapFrame around(const Rect& rect);
};

/// The smooth way from one frame to another, which rises over the ground between them.
MapFrame between(const MapFrame& from, const MapFrame& to, double t);

/// What it takes to draw the shapes of these two without opening them. Tests hold both to the models themselves.
Config gpt2_sizes();

/// All that the map holds, and the way between a Camera and its place there.
class MapWorld {
 public:
  MapWorld(const Scene& scene, const Run& run);

  MapFrame frame_of(const Camera& camera) const;
  /// Held to the smallest part that fills about half of the frame or more.
  Camera camera_at(MapFrame frame) const;
  /// Neither too near nor too far, and never off the model.
  MapFrame within_limits(MapFrame frame) const;

  /// While the sandbox's sizes are dragged, the map follows at once, and has no numbers until the model does too.
  bool has_numbers;
  MapLayout own;
  std::optional<MapLayout> other;

 private:
  Rect rect_of(const Camera& camera) const;
  Rect matrix_rect(Tensor tensor, int layer, int head) const;
};

}  // namespace llmx
