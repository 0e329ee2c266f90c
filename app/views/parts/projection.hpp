#pragma once

#include "app/views/parts/figure.hpp"

/// W^O as bands, and the strips of colour that say which head a column belongs to.
namespace llmx {

constexpr float kBandStrip = 7;  // left of W^O, inside its rectangle
constexpr float kBandControls = 136;

/// The rows of `window` (all, if it is empty), each band faded by its head's gain. Gives where the cells are.
Rect draw_bands(Stage& stage, Rect rect, Cells window = {});

/// Beside each band, its gain and the size of its head's contribution. Titles go in the 18 units below `rect`.
void draw_band_controls(Stage& stage, const Rect& rect, Cells window = {});

/// The head's colour and, where there is room, its number, just above `cells`.
void draw_head_strip(Stage& stage, int head, const Rect& cells);

/// Just above `cells`: for each column of the output, how much of it each head wrote.
void draw_share_strip(Stage& stage, const std::string& id, const Mixing& mixing, const Rect& cells);

constexpr float kStripHeight = 15;

}  // namespace llmx
