#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx {

/// A table of coloured numbers, such as layers × heads or layers × tokens.
struct CellMap {
  struct Side {
    std::string name;
    std::vector<std::string> labels;  // plain
    bool is_numbered = false;         // as layers and heads are
  };
  struct Cell {
    float value = NAN;      // if it is not measured
    std::string name = {};  // that its id ends in; its row and column, if empty
    bool is_estimated = false, is_marked = false;
    bool is_muted = false;  // throughout, so that it could have no effect
    std::function<std::string()> tooltip = {};
    Action action = {};
  };

  /// With a row for each layer, and a column for each head.
  static CellMap of_heads(const Words& say, std::string title, const HeadGrid& grid);
  CellMap(std::string heading, Side down, Side across);

  Cell& at(Index row, Index col) { return cells.at(row * std::ssize(cols.labels) + col); }
  Matrix values() const;

  std::string title, conditions;  // the second stands under the first
  Side rows, cols;
  std::vector<Cell> cells;
  std::optional<float> scale_from_zero;  // the top of a scale that has no negative side
  std::optional<float> largest;          // that a signed scale must reach, if not its own largest value
  std::string id = "map";
};
void draw_map(Stage& stage, Rect area, const CellMap& map);
/// On one scale.
void draw_two_maps(Stage& stage, Rect area, CellMap left, CellMap right);
/// A round number at or above it.
float top_of_scale(float largest);

/// A number in a list of the largest.
struct RankedItem {
  std::string id, label;
  lab::Estimate estimate;
  bool is_estimated = false, is_marked = false;
  std::string tooltip = {};
  Action action = {};
};
constexpr std::size_t kMostRanked = 60;
/// Those furthest from zero, each with its interval.
void draw_largest(Stage& stage, Rect area, const std::string& heading, std::vector<RankedItem> items,
                  bool has_signs = true);
/// The same for a map's cells, which have no intervals.
void draw_highest_cells(Stage& stage, Rect area, const CellMap& map);

/// Fills the stage. The list goes below a flat map, and beside any other.
void draw_map_and_list(Stage& stage, const CellMap& map, const std::function<void(Rect)>& draw_list);

// A sweep's rows on screen.
/// The run's effects, with tooltips, and with clicks if it is about the model on screen. Where several rows share a
/// cell, as the neurons of a layer do, it shows the largest. With `less`, each effect is this run's minus that one's.
CellMap map_of(const Context& context, const lab::ResultPtr& result, const lab::ExperimentResult* less = nullptr);
void draw_largest_rows(Stage& stage, const Rect& area, const lab::ResultPtr& result);

/// The row of the chosen head, site or position; the largest, if none of its sites is chosen. Null until it is
/// measured.
const lab::ResultRow* chosen_row(const Context& context, const lab::ExperimentResult& result);
/// For each of the result's rows, the other run's for the same place; null where that has none.
std::vector<const lab::ResultRow*> twins_in(const lab::ExperimentResult& other, const lab::ExperimentResult& result);

/// If they are of the model on screen, a click chooses a head.
CellMap map_of_scores(const Context& context, const HeadScores& scores, HeadMeasure measure, bool is_on_screen);

}  // namespace llmx
