#pragma once

#include "app/views/parts/stage.hpp"

/// Blocking one cell of a head's attention.
namespace llmx {

/// Whether it is a cell of attention that the model's own mask leaves open.
bool is_link(const Run& run, const CellRef& cell);
bool is_cut(const Run& run, const CellRef& cell);
/// Cuts it, or mends it.
Action toggle_link(const Run& run, const CellRef& cell);
/// Where its effect is in sight, a click cuts a link. Elsewhere it opens the inspector, which has a button for that.
inline bool cuts_on_click(const Scene& scene) { return scene.shows_lab() || scene.shows_reply(); }

/// A cross on each cut link of that pattern. `place_of` gives a cell's rectangle, and only those in `area` are marked.
void mark_cut_links(Canvas& canvas, const Run& run, const TensorView& view, const Rect& area,
                    const std::function<Rect(Index row, Index col)>& place_of);

}  // namespace llmx
