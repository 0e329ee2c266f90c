#pragma once

#include "app/views/lab/cell_map.hpp"

/// A sweep's rows on screen.
namespace llmx {

/// The run's effects, with tooltips, and with clicks if it is about the model on screen. Where several rows share a
/// cell, as the neurons of a layer do, it shows the largest. With `less`, each effect is this run's minus that one's.
CellMap map_of(const Context& context, const lab::ResultPtr& result, const lab::ExperimentResult* less = nullptr);
std::vector<RankedItem> largest_items(const Context& context, const lab::ResultPtr& result);

/// The row of the chosen head, site or position; the largest, if none of its sites is chosen. Null until it is
/// measured.
const lab::ResultRow* chosen_row(const Context& context, const lab::ExperimentResult& result);
/// For each of the result's rows, the other run's for the same place; null where that has none.
std::vector<const lab::ResultRow*> twins_in(const lab::ExperimentResult& other, const lab::ExperimentResult& result);

/// A map of the heads on screen, on which a click chooses one.
CellMap map_of_heads(const Context& context, const std::string& title,
                     const std::function<float(const HeadId&)>& value);

}  // namespace llmx
