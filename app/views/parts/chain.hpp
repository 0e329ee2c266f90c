#pragma once

#include "app/views/parts/figure.hpp"

namespace llmx {

/// One matrix of an equation.
struct ChainItem {
  TensorView view;
  const char* sign = "";  // before it
  /// How much of it has been written so far, from the top.
  float written = 1;
  float opacity = 1;
  CellOptions cells = {};
  /// For the last one: ribbons will fill the gap before it, so its row axis goes to the right.
  bool fed = false;
  /// The equation may go on in a second line from here, if its matrices get larger that way.
  bool may_start_line = false;
};

/// Matrices on one ShapeScale, in a row with signs between them, and token labels of that id at the left, unless it is
/// null. Gives where each is.
std::vector<Rect> draw_chain(Stage& stage, Rect area, const std::vector<ChainItem>& items, const char* labels = "");

/// A copy of a matrix on its way onto another, as when it is added. It is invisible at 0 and 1.
void draw_sliding_copy(Stage& stage, const TensorView& view, const Rect& from, const Rect& to, float t,
                       const std::string& figure = "");

/// Outlines the row that is being worked on, in each of the matrices. It is invisible at 0 and 1.
void draw_row_sweep(Stage& stage, const std::vector<Rect>& matrices, float t);

}  // namespace llmx
