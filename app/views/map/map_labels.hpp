#pragma once

#include "app/drawing/canvas.hpp"

namespace llmx {

/// The words on the map. They keep their size at any distance, so each is drawn only where it has room: whole, and
/// clear of those that were offered before it.
class MapLabels {
 public:
  MapLabels(const Canvas& like, const Rect& area) : canvas(like.blank()), area_(area) {}

  /// Gives its bounds, if it had room.
  std::optional<Rect> offer(const std::string& id, Vec2 anchor, std::string_view markup, const TextStyle& style);
  /// The same on a patch of paper, for a label that lies over cells.
  std::optional<Rect> offer_on_paper(const std::string& id, Vec2 anchor, std::string_view markup,
                                     const TextStyle& style);
  /// Keeps the place free of later labels. False, and nothing is kept, if it is not free.
  bool reserve(const Rect& rect);

  /// It goes over the map's shapes.
  Canvas canvas;

 private:
  Rect bounds_of(Vec2 anchor, std::string_view markup, const TextStyle& style);

  Rect area_;
  std::vector<Rect> taken_;
};

}  // namespace llmx
