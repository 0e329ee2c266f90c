#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "app/drawing/geometry.hpp"

namespace llmx {

struct Outline {
  enum class Step : std::uint8_t { move, line, curve, close };

  void move(Vec2 to) { steps.push_back({Step::move, {to}}); }
  void line(Vec2 to) { steps.push_back({Step::line, {to}}); }
  void curve(Vec2 first, Vec2 second, Vec2 to) { steps.push_back({Step::curve, {first, second, to}}); }
  void close() { steps.push_back({Step::close, {}}); }
  void add_rectangle(const Rect& rect, float radius = 0);

  std::vector<std::pair<Step, std::array<Vec2, 3>>> steps;
};

}  // namespace llmx
