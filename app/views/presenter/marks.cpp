// What the lecturer draws on the screen.
#include "app/state/presenting.hpp"
#include "app/views/presenter/presenter.hpp"

namespace llmx {
namespace {

/// A mesh would draw a spike where a line turns back, so it is cut there.
std::vector<std::vector<Vec2>> smooth_pieces(const Stroke& stroke, const Rect& screen) {
  std::vector<std::vector<Vec2>> pieces(1);
  for (const Vec2 share : stroke.points) {
    const Vec2 point{screen.x + share.x * screen.w, screen.y + share.y * screen.h};
    if (const std::vector<Vec2>& piece = pieces.back(); piece.size() > 1) {
      const Vec2 last = piece.back();
      const Vec2 before = last - piece[piece.size() - 2];
      if (before.x * (point - last).x + before.y * (point - last).y < 0) pieces.push_back({last});
    }
    pieces.back().push_back(point);
  }
  return pieces;
}

}  // namespace

Nib nib_of(bool highlights) {
  return highlights ? Nib{Color::hex(0xFFD400).faded(0.42F), 18} : Nib{Color::hex(0xE5202E), 3};
}

void draw_marks(Canvas& canvas, const Presentation& presentation, const Rect& screen) {
  for (int count = 0; const Stroke& stroke : presentation.strokes) {
    const std::string id = fmt::format("mark{}", count++);
    const auto [color, width] = nib_of(stroke.highlights);
    for (std::vector<Vec2>& piece : smooth_pieces(stroke, screen)) {
      if (piece.size() == 1) {
        canvas.dot(id, piece[0], width / 2 + 1, color);
      } else {
        canvas.path(id, std::move(piece), color, width);
      }
    }
  }
  if (presentation.aid != PointerAid::pen && presentation.aid != PointerAid::highlighter) return;
  Control& sheet = canvas.control("marks", screen);
  sheet.on_release = presenting::lift_pen;
  sheet.on_drag = [screen](const Pointer& pointer) {
    return Action(presenting::draw_to, {(pointer.at.x - screen.x) / screen.w, (pointer.at.y - screen.y) / screen.h});
  };
}

}  // namespace llmx
