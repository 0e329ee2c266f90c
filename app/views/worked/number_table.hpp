#pragma once

#include "app/views/parts/large_picture.hpp"

namespace llmx {

/// A small matrix with every number printed, and a name for each row and column.
struct NumberTable {
  TensorView view;
  Vec2 corner;  // of its first cell
  Vec2 cell = {40, 26};
  bool names_rows = true, names_columns = true;
  /// Markup, above the columns' names. With none, there is no title.
  std::string title = {};
  /// The other rows recede.
  std::optional<Index> strong_row = {};
  bool is_attention = false;  // shown in per cent
  /// In place of the menu that edits a weight.
  std::function<Action(Index row, Index col)> on_click = {};
  /// For numbers that are weights though no Tensor names them.
  std::function<WeightCell(Index row, Index col)> weight = {};

  Rect cells() const { return {corner.x, corner.y, cell.x * view.grid.cols(), cell.y * view.grid.rows()}; }
  Rect row(Index index) const { return cells().row(index, view.grid.rows()); }
};

/// Room above the cells, for the names of the columns and for a title too.
constexpr float kNamesRoom = 22, kTitleRoom = 46;

/// A click edits a weight, and follows any other number to where it came from.
void draw_table(Stage& stage, const NumberTable& table);

/// Numbers that are no matrix of the model, with those names for the rows and columns.
TensorView numbers_view(const Stage& stage, std::string id, Matrix values, std::vector<std::string> rows,
                        std::vector<std::string> cols);
/// One row of a matrix that has a row for each token.
TensorView row_of(TensorView view, const Run& run, Index row);

/// As high as fits in `room`, for a table with a row for each token.
float token_row_height(const Stage& stage, float room, float most = 34);

/// Offers a few values for a weight, and a box for any other.
Menu weight_menu(const Words& say, const WeightCell& weight, float now);

}  // namespace llmx
