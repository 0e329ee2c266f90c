#pragma once

#include "app/views/parts/board.hpp"
#include "app/views/parts/toolbar.hpp"

/// The worked model, with every number printed. The guided path shows these pictures, and so do the steps, in place of
/// their heatmaps. Each is drawn on a board.
namespace llmx::worked_pictures {

/// All of it: two facts travel from their words, through the heads and W^O, to the next word.
void flow(Stage& stage, float t);

// Steps 0 to 3
void puzzle(Stage& stage, float t);
void tokens(Stage& stage, float t);
void embedding(Stage& stage, float t);
void position(Stage& stage, float t);

// Step 4
void roles(Stage& stage, float t);
void projections(Stage& stage, float t);
void dot_products(Stage& stage, float t);
void arrows(Stage& stage, float t);
void softmax(Stage& stage, float t);
/// The same with the total and the shares left to the learner.
void softmax_exercise(Stage& stage, float t);
void report(Stage& stage, float t);
void heatmap(Stage& stage, float t);
void two_heads(Stage& stage, float t);

// Step 5
void concat(Stage& stage, float t);
void mixing(Stage& stage, float t);
void no_projection(Stage& stage, float t);
void mixing_exercise(Stage& stage, float t);

// Steps 6 to 8
void neurons(Stage& stage, float t);
void stream(Stage& stage, float t);
void logits(Stage& stage, float t);

// What several of them use.
/// From the token that a head looks at most to the followed one, above the chips.
void draw_arc(Stage& stage, const std::vector<Rect>& chips, int head, float height, const std::string& label,
              float grown);
/// What a head asks, in words, or that its weights are no longer those that did so.
std::string head_question(const Stage& stage, int head);
/// Each head's name and slider, side by side.
void draw_head_gains(Stage& stage, const Rect& area);
/// The guided path keeps to one head until it has shown the second.
Toolbar head_toolbar(Stage& stage);
/// Of the key that the followed token looks at most: its word, its dot product and its share.
Values favourite_key(const Stage& stage);

}  // namespace llmx::worked_pictures
