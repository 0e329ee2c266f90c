#pragma once

#include "app/story/parts/stage.hpp"

namespace llmx {

/// A beat's first part moves the picture into place; its own animation then runs, and the end holds still.
constexpr float kMoveUntil = 0.3F;
constexpr float kHoldFrom = 0.92F;

/// The stage at any moment of the lesson, with its caption at the bottom of `area`.
Drawing draw_moment(const Context& context, const Canvas& like, const Rect& area, Moment moment);

/// One matrix over the whole stage, to zoom and pan.
void draw_enlargement(Stage& stage, const Enlargement& enlargement);

namespace step5 {
void reports(Stage& stage, float t);
void concatenate(Stage& stage, float t);
void project(Stage& stage, float t);
void sum(Stage& stage, float t);
void without_projection(Stage& stage, float t);
void cost(Stage& stage, float t);
}  // namespace step5

}  // namespace llmx
