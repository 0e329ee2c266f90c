#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx {

/// From a number of rows or columns to a length, for all the matrices of one picture. Equal numbers get equal lengths,
/// and larger ones longer lengths. Cells are square where there is room; otherwise the long sides are compressed.
class ShapeScale {
 public:
  using Fits = std::function<bool(const ShapeScale&)>;

  /// The largest scale that `fits`. Sides up to the length of the text are the last to be compressed, since their rows
  /// have words beside them.
  static ShapeScale largest(const Run& run, const Fits& fits);
  /// For one matrix alone.
  static ShapeScale largest(const Run& run, const Grid& grid, Vec2 room);

  float length(Index count) const;
  Vec2 size(const Grid& grid) const { return {length(grid.cols()), length(grid.rows())}; }

 private:
  float pitch_ = 1;    // of a side that is not compressed
  float words_ = 1;    // no side up to this number is compressed
  float d_model_ = 1;  // at least `words_`
  /// What a longer side gains each time that it is e times as long: in lengths of `words_`, and later of `d_model_`.
  float growth_ = 0;
  /// While a scale is tried, sides of d_model and more count as this much longer.
  float margin_ = 1;
};

/// That size, centred in `room`.
inline Rect centred(Vec2 size, const Rect& room) { return Rect::around(room.centre(), size.x, size.y); }

/// For a matrix that has `room` to itself: square cells, unless its short side would get too thin to read.
Rect largest_place(const Grid& grid, const Rect& room);

/// Two strokes across the side of a matrix that is drawn shorter than it is. Nothing, if its shape is true.
void draw_break_mark(Stage& stage, const std::string& id, const Rect& cells, Index rows, Index cols);

}  // namespace llmx
