#pragma once

#include "app/views/map/map_stage.hpp"

namespace llmx {

/// Beside a matrix, for the labels of its rows.
constexpr float kWordAxisRoom = 96, kNumberAxisRoom = 44;

/// A matrix where it is drawn.
struct PlacedMatrix {
  const MapMatrix& matrix;
  std::string id;
  Rect rect;
  /// For labels, beside it and under it.
  float room = 0;
  Index rows = static_cast<Index>(matrix.rect.h), cols = static_cast<Index>(matrix.rect.w);
  float cell = rect.w / cols;

  Rect place_of(const Cells& cells) const {
    return {rect.x + cell * cells.col, rect.y + cell * cells.row, cell * cells.cols, cell * cells.rows};
  }
  Cells cells_in(const Rect& area) const {
    const auto index = [&](float offset, Index count) {
      return std::clamp<Index>(static_cast<Index>(offset / cell), 0, count - 1);
    };
    const Index row = index(area.y - rect.y, rows);
    const Index col = index(area.x - rect.x, cols);
    return {row, col, index(area.bottom() - rect.y, rows) + 1 - row, index(area.right() - rect.x, cols) + 1 - col};
  }
  std::string shape() const { return fmt::format("{} × {}", grouped(rows), grouped(cols)); }
};

/// For a plain shape: inside it, or above one that is too flat.
void draw_plain_title(const MapStage& map, const PlacedMatrix& placed);
/// For cells: above them, or in the corner of the view once that place has moved out of it.
void draw_open_title(const MapStage& map, const PlacedMatrix& placed, const TensorView& view);

/// The words along an axis, as markup; or null for one of plain numbers.
using AxisWords = std::function<std::string(Index)>;
AxisWords words_along(const std::shared_ptr<const Run>& run, int layer, const Axis& axis, bool of_outputs);

enum class Side : std::uint8_t { rows, columns };
/// Words or numbers along one side. They stay at the edge of the view when the matrix reaches beyond it.
void draw_axis(const MapStage& map, const PlacedMatrix& placed, Side side, const AxisWords& words,
               std::optional<Index> favourite);

/// A few words at most, as markup.
std::string map_title(const MapStage& map, const MapMatrix& matrix);

/// As the map lays it out: with a row for each word, in the vocabulary's matrices. None while the run lacks it.
std::optional<TensorView> map_view_of(const MapStage& map, const MapMatrix& matrix);
/// Whether that is the transpose of what the lesson shows.
bool is_transposed(const MapMatrix& matrix);

/// Of the followed token's row; 0 for a weight.
float change_of(const MapStage& map, const MapMatrix& matrix);

}  // namespace llmx
