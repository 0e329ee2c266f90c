#pragma once

#include "app/views/parts/board.hpp"

namespace llmx {

/// Where a number comes from, and how much of its way it has made. At 0 it is not there yet.
struct Arrival {
  Rect from;
  float t = 1;
};

/// Rows or columns that hold only zeros, and shrink to slivers.
struct Folds {
  std::vector<Index> rows = {}, cols = {};
  float sliver = 7;
};
std::vector<Index> zero_rows(const Grid& grid);
std::vector<Index> zero_columns(const Grid& grid);

/// A small matrix with every number printed, and a name for each row and column.
struct NumberTable {
  TensorView view;
  Vec2 corner;  // of its first cell
  Vec2 cell = {40, 26};
  Folds folds = {};
  bool names_rows = true, names_columns = true;
  /// Markup, above the columns' names. With none, there is no title.
  std::string title = {};
  /// The other rows' names recede.
  std::optional<Index> strong_row = {};
  bool is_attention = false;  // shown in per cent
  int decimals = 2;
  /// In place of the view's, for numbers that go on in another picture under another name.
  std::string own_id = {};
  std::function<Arrival(Index row, Index col)> arrival = {};
  /// In place of the menu that edits a weight.
  std::function<Action(Index row, Index col)> on_click = {};
  /// For numbers that are weights though no Tensor names them.
  std::function<WeightCell(Index row, Index col)> weight = {};

  const std::string& id() const { return own_id.empty() ? view.id : own_id; }
  Rect at(Index row, Index col) const;
  Rect cells() const;
  Rect row(Index index) const { return {corner.x, at(index, 0).y, cells().w, at(index, 0).h}; }
  /// Makes the cells as wide as fits, up to their present width.
  void fit_width(float room);
};

/// Room above the cells, for the names of the columns.
constexpr float kNamesRoom = 22;

/// A click edits a weight, and follows any other number to where it came from.
void draw_table(Stage& stage, const NumberTable& table);

/// Numbers that are no matrix of the model, with those names for the rows and columns.
TensorView numbers_view(const Stage& stage, std::string id, Matrix values, std::vector<std::string> rows,
                        std::vector<std::string> cols);
/// One row of a matrix that has a row for each token.
TensorView row_of(TensorView view, const Run& run, Index row);

/// A number that falls from one cell into another.
void draw_falling(Stage& stage, const std::string& id, const Rect& from, const Rect& to, float value, float t);

/// Offers a few values for a weight, and a box for any other.
Menu weight_menu(const Words& say, const WeightCell& weight, float now);

}  // namespace llmx
