#pragma once

#include "app/views/map/map_stage.hpp"

namespace llmx {

/// A few words at most, as markup.
std::string map_title(const MapStage& map, const MapMatrix& matrix);

/// As the map lays it out: with a row for each word, in the vocabulary's matrices. None while the run lacks it.
std::optional<TensorView> map_view_of(const MapStage& map, const MapMatrix& matrix);
/// Whether that is the transpose of what the lesson shows.
bool is_transposed(const MapMatrix& matrix);

/// The words along an axis, as markup; or null for one of plain numbers.
using AxisWords = std::function<std::string(Index)>;
AxisWords words_along(const std::shared_ptr<const Run>& run, int layer, const Axis& axis, bool of_outputs);

/// Of the followed token's row; 0 for a weight.
float change_of(const MapStage& map, const MapMatrix& matrix);

}  // namespace llmx
