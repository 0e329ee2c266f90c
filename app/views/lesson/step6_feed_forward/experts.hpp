#pragma once

#include "app/views/parts/stage.hpp"

/// What step 6 adds for a mixture of experts.
namespace llmx::step6 {

/// From the normed rows to each expert's score and share.
void draw_router(Stage& stage, const Rect& area, float t);
/// The shares, beside the pointed token's experts, each of which can be muted.
void draw_chosen_experts(Stage& stage, float t);
/// Each expert's neurons, times its share.
void draw_weighting(Stage& stage, const Rect& area, float t);

/// A token's widened row, without the experts that did not run for it.
Matrix neurons_in_use(const Run& run, Index token);

}  // namespace llmx::step6
