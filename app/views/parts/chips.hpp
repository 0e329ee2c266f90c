#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx {

/// The text in large type, a chip for each token. A text that is too long shows its end.
struct Chips {
  Index first = 0;
  float size = kBodyText;
  std::vector<Rect> places;  // for tokens `first` onwards
};

/// `below` is the room under each line. `apart` goes from 0, as text is set, to 1; lines break alike for both.
Chips lay_out_chips(Stage& stage, Rect area, float below, float apart = 1);

/// `boxed` is the opacity of the boxes.
void draw_chips(Stage& stage, const Chips& chips, float boxed = 1);

/// One line of words, tinted by a row of attention weights. A long one is cut to the part around `query`. `tokens` are
/// those that a click follows: none for the keys of cross-attention.
void draw_tinted_words(Stage& stage, const std::string& id, Rect row, const std::vector<std::string>& labels,
                       const MatrixView& weights, Index query, int head, const std::vector<Index>& tokens,
                       float strength = 1);

}  // namespace llmx
