#pragma once

#include "app/drawing/canvas.hpp"

/// Areas that hold more than they show.
namespace llmx {

/// Where a list stands, and what moves it.
struct Scroll {
  float at;
  std::function<Action(float)> to;
};

/// `count` rows of one height, of which only those in view are drawn.
void draw_rows(Canvas& canvas, const std::string& id, const Rect& area, const Scroll& scroll, std::size_t count,
               float height, const std::function<void(Canvas&, std::size_t, const Rect&)>& draw_row);
/// `contents` draws from the top of the rectangle that it gets, however far that goes, and gives its height.
void draw_scrolled(Canvas& canvas, const std::string& id, const Rect& area, const Scroll& scrolling,
                   const std::function<float(Canvas&, const Rect&)>& contents);

/// The same as Scroll, in both directions.
struct Pan {
  Vec2 at;
  std::function<Action(Vec2)> to;
};

/// Along an edge of a panned area, for its bar.
constexpr float kPanBarRoom = 14;

/// For what cannot reflow: a part of `wide`, which was laid out in `size` from the corner of `area`.
void draw_panned(Canvas& canvas, const std::string& id, const Rect& area, const Pan& pan, Drawing wide, Vec2 size);

}  // namespace llmx
