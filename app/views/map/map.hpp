#pragma once

#include "app/views/parts/stage.hpp"

/// The whole model on one canvas.
namespace llmx {

/// Fills the stage, and gives it a caption.
void draw_map(Stage& stage);
/// What the camera looks at, as markup.
std::string map_heading(const Context& context);

/// Play, the key to the colours, and the camera's buttons.
void draw_map_bar(Canvas& canvas, const Context& context, Rect area);

constexpr float kSmallMapHeight = 148;
/// A small copy with one block, on which the lesson's step is marked.
void draw_small_map(Canvas& canvas, const Context& context, const Rect& area);

}  // namespace llmx
