#pragma once

#include "app/views/parts/large_picture.hpp"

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
