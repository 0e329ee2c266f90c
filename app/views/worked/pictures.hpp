#pragma once

#include "app/views/parts/large_picture.hpp"

/// The worked model, with every number printed. The guided path shows these pictures, and so do the steps, in place of
/// their heatmaps. Each is a large picture.
namespace llmx::worked_pictures {

// Steps 0 to 3
void puzzle(Stage& stage, float t);
void tokens(Stage& stage, float t);
void embedding(Stage& stage, float t);
void position(Stage& stage, float t);

// Step 4
void roles(Stage& stage, float t);
void projections(Stage& stage, float t);
void dot_products(Stage& stage, float t);
void softmax(Stage& stage, float t);
/// The same with the total and the shares left to the learner.
void softmax_exercise(Stage& stage, float t);
void report(Stage& stage, float t);
void heatmap(Stage& stage, float t);
void two_heads(Stage& stage, float t);

// Step 5
void concat(Stage& stage, float t);
void mixing(Stage& stage, float t);
void mixing_exercise(Stage& stage, float t);

// Steps 6 to 8
void neurons(Stage& stage, float t);
void stream(Stage& stage, float t);
void logits(Stage& stage, float t);

}  // namespace llmx::worked_pictures
