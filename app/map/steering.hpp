#pragma once

#include "app/map/map_world.hpp"
#include "app/state/map/map_actions.hpp"

namespace llmx {

/// Where the camera is now, on its way or at rest.
MapFrame current_frame(const AppState& state, const MapWorld& world);

/// Gives the frame that follows from the current one.
using CameraMove = std::function<MapFrame(const MapFrame&)>;
/// With no `seconds` the camera is there at once, as under a drag.
Action steer_camera(const std::shared_ptr<const Run>& run, CameraMove move, float seconds = 0);
/// `right` and `down` are in widths of the view.
Action nudge_camera(const std::shared_ptr<const Run>& run, double right, double down, double zoom);

}  // namespace llmx
