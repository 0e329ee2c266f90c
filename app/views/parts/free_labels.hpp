#pragma once

#include "app/drawing/canvas.hpp"

namespace llmx {

/// Words among shapes, as on the map. Each is drawn only where it has room: whole, and clear of those that were offered
/// before it.
class FreeLabels {
 public:
  FreeLabels(const Canvas& like, const Rect& area) : canvas(like.blank()), area_(area) {}

  /// Gives its bounds, if it had room.
  std::optional<Rect> offer(const std::string& id, Vec2 anchor, std::string_view markup, const TextStyle& style);
  /// The same on a patch of paper, for a label that lies over cells.
  std::optional<Rect> offer_on_paper(const std::string& id, Vec2 anchor, std::string_view markup,
                                     const TextStyle& style);
  /// On the side of the point that `style` asks for, or else the other, and further off if neither has room.
  std::optional<Rect> offer_beside(const std::string& id, Vec2 point, std::string_view markup, TextStyle style);
  /// Keeps the place free of later labels. False, and nothing is kept, if it is not free.
  bool reserve(const Rect& rect);

  /// It goes over the shapes.
  Canvas canvas;

 private:
  Rect bounds_of(Vec2 anchor, std::string_view markup, const TextStyle& style);

  Rect area_;
  std::vector<Rect> taken_;
};

}  // namespace llmx
