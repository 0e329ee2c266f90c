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

namespace llmx {

/// The worked model's text in one line of chips, with a blank for the next word. Gives the place of each token.
std::vector<Rect> draw_sentence(Stage& stage, const Rect& row, float size);

/// From the followed token to the one that a head looks at most, above the chips. `grown` runs from 0 to 1.
void draw_arc(Stage& stage, const std::vector<Rect>& chips, int head, float height, const std::string& label,
              float grown);
/// One for each head, with its share of attention. The longest is `height` high.
void draw_head_arcs(Stage& stage, const std::vector<Rect>& chips, float height, float grown);

/// What a head asks, in words, or that its weights are no longer those that did so.
std::string head_question(const Stage& stage, int head);

}  // namespace llmx
