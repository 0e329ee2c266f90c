#pragma once

#include "app/views/parts/dials.hpp"

namespace llmx {

/// The shown sandbox's history, or the same training with its snapshots. Null while there are none.
const sandbox::History* watched_training(const Stage& stage);

/// The slider through a training. Gives the number of the snapshot that it is at.
std::size_t draw_training_slider(Stage& stage, const Rect& area, const sandbox::History& history, float t);

/// A training's losses, its heatmaps and a sample, at any of its steps.
void training_picture(Stage& stage, float t);

}  // namespace llmx
