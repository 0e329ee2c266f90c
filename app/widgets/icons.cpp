#include "app/widgets/widgets.hpp"

namespace llmx {

void draw_icon(Canvas& canvas, const std::string& id, Icon icon, Vec2 centre, const Color& color) {
  const bool mirrored = icon == Icon::previous || icon == Icon::redo || icon == Icon::left;
  int count = 0;
  const auto add = [&](std::vector<Vec2> points, bool filled) {
    for (Vec2& point : points) point = centre + Vec2{mirrored ? -point.x : point.x, point.y};
    if (filled && mirrored) std::ranges::reverse(points);  // fills run clockwise
    canvas.path(fmt::format("{}/{}", id, count++), std::move(points), filled ? Color() : color, 1.6F,
                filled ? color : Color());
  };
  const auto line = [&](std::vector<Vec2> points) { add(std::move(points), false); };
  const auto fill = [&](std::vector<Vec2> points) { add(std::move(points), true); };
  const auto block = [&](float x, float y, float w, float h) {
    fill({{x, y}, {x + w, y}, {x + w, y + h}, {x, y + h}});
  };

  switch (icon) {
    case Icon::none: break;
    case Icon::play: fill({{-4, -6}, {6, 0}, {-4, 6}}); break;
    case Icon::pause:
      block(-5, -6, 3.5F, 12);
      block(1.5F, -6, 3.5F, 12);
      break;
    case Icon::previous:
    case Icon::next:
      fill({{-5, -5}, {3, 0}, {-5, 5}});
      block(3, -5, 2, 10);
      break;
    case Icon::undo:
    case Icon::redo:
      line({{-5, -2}, {2, -2}, {4.5F, -1}, {5.5F, 1.5F}, {4.5F, 4}, {2, 5}, {-2, 5}});
      fill({{-7, -2}, {-2.5F, -6}, {-2.5F, 2}});
      break;
    case Icon::down: line({{-4, -2}, {0, 2}, {4, -2}}); break;
    case Icon::up: line({{-4, 2}, {0, -2}, {4, 2}}); break;
    case Icon::left:
    case Icon::right: line({{-2, -4}, {2, 0}, {-2, 4}}); break;
    case Icon::close:
      line({{-4, -4}, {4, 4}});
      line({{-4, 4}, {4, -4}});
      break;
    case Icon::enlarge:
      line({{1, -4.5F}, {4.5F, -4.5F}, {4.5F, -1}});
      line({{-1, 4.5F}, {-4.5F, 4.5F}, {-4.5F, 1}});
      line({{-4, 4}, {4, -4}});
      break;
    case Icon::locked:
      block(-4.5F, -1, 9, 7);
      line({{-2.7F, -1}, {-2.7F, -4}, {-1, -5.6F}, {1, -5.6F}, {2.7F, -4}, {2.7F, -1}});
      break;
    case Icon::unlocked:
      block(-6, -1, 9, 7);
      line({{1, -1}, {1, -4}, {2.7F, -5.6F}, {4.7F, -5.6F}, {6.4F, -4}, {6.4F, -2}});
      break;
    case Icon::plus: line({{0, -5}, {0, 5}}); [[fallthrough]];
    case Icon::minus: line({{-5, 0}, {5, 0}}); break;
    case Icon::tick: line({{-4.5F, 0}, {-1.5F, 3.5F}, {4.5F, -3.5F}}); break;
  }
}

}  // namespace llmx
