#pragma once

#include "app/views/parts/stage.hpp"

/// The guided path: one idea to a screen, from the puzzle to the recap. It has a list of stops for each step.
namespace llmx {

std::vector<std::vector<Page>> guided_path();

/// Whether the run is of the very model that the stop speaks of, and a sandbox has finished its training.
bool is_stop_ready(const Context& context);
/// The stop's picture, or what its model still lacks.
void draw_stop_picture(Stage& stage, const Page& stop);

/// All of the screen under the top bar.
void draw_guide(Canvas& canvas, const Context& context, const Page& stop, Rect area, float prose_factor);

// The pictures that only the path has.
void draw_sizes_picture(Stage& stage, float t);
void draw_norm_picture(Stage& stage, float t);
/// The map, at rest, with only its gains to touch.
void draw_still_map(Stage& stage, float t);

}  // namespace llmx
