#pragma once

#include <algorithm>

namespace llmx {

struct Vec2 {
  float x = 0, y = 0;

  Vec2 operator+(Vec2 other) const { return {x + other.x, y + other.y}; }
  Vec2 operator-(Vec2 other) const { return {x - other.x, y - other.y}; }
  Vec2 operator*(float factor) const { return {x * factor, y * factor}; }
  bool operator==(const Vec2&) const = default;
};

/// In layout units, which are pixels at scale 1. y grows downwards.
struct Rect {
  float x = 0, y = 0, w = 0, h = 0;

  static Rect between(float left, float top, float right, float bottom) {
    return {left, top, right - left, bottom - top};
  }
  static Rect around(Vec2 centre, float width, float height) {
    return {centre.x - width / 2, centre.y - height / 2, width, height};
  }

  float right() const { return x + w; }
  float bottom() const { return y + h; }
  float mid_x() const { return x + w / 2; }
  float mid_y() const { return y + h / 2; }
  Vec2 centre() const { return {mid_x(), mid_y()}; }
  Vec2 left_middle() const { return {x, mid_y()}; }
  Vec2 right_middle() const { return {right(), mid_y()}; }
  bool empty() const { return w <= 0 || h <= 0; }
  bool contains(Vec2 point) const { return point.x >= x && point.x < right() && point.y >= y && point.y < bottom(); }

  Rect inset(float dx, float dy) const { return {x + dx, y + dy, w - 2 * dx, h - 2 * dy}; }
  Rect inset(float by) const { return inset(by, by); }
  Rect moved(float dx, float dy) const { return {x + dx, y + dy, w, h}; }
  /// The same centre, and no larger than this.
  Rect at_most(float width, float height) const { return around(centre(), std::min(w, width), std::min(h, height)); }
  Rect intersect(const Rect& other) const {
    return between(std::max(x, other.x), std::max(y, other.y), std::min(right(), other.right()),
                   std::min(bottom(), other.bottom()));
  }
  /// `unit` gives fractions of this rectangle.
  Rect part(const Rect& unit) const { return {x + unit.x * w, y + unit.y * h, unit.w * w, unit.h * h}; }
  /// Number `index` of `count` equal parts.
  Rect column(float index, float count, float gap = 0) const {
    const float width = (w - gap * (count - 1)) / count;
    return {x + index * (width + gap), y, width, h};
  }
  Rect row(float index, float count, float gap = 0) const {
    const float height = (h - gap * (count - 1)) / count;
    return {x, y + index * (height + gap), w, height};
  }

  // Which of so many equal parts holds the point, or lies nearest to it.
  template <class Count>
  Count column_at(Vec2 point, Count count) const {
    return std::min<Count>(count - 1, std::max(0.0F, (point.x - x) / w) * count);
  }
  template <class Count>
  Count row_at(Vec2 point, Count count) const {
    return std::min<Count>(count - 1, std::max(0.0F, (point.y - y) / h) * count);
  }

  // Each cuts a strip off this rectangle and gives it. The gap belongs to neither.
  Rect take_left(float width, float gap = 0) {
    const Rect strip{x, y, width, h};
    *this = between(x + width + gap, y, right(), bottom());
    return strip;
  }
  Rect take_right(float width, float gap = 0) {
    w -= width + gap;
    return {right() + gap, y, width, h};
  }
  Rect take_top(float height, float gap = 0) {
    const Rect strip{x, y, w, height};
    *this = between(x, y + height + gap, right(), bottom());
    return strip;
  }
  Rect take_bottom(float height, float gap = 0) {
    h -= height + gap;
    return {x, bottom() + gap, w, height};
  }

  bool operator==(const Rect&) const = default;
};

constexpr Rect kEverywhere{-1e5F, -1e5F, 2e5F, 2e5F};

inline float mix(float a, float b, float t) { return a + (b - a) * t; }
inline Vec2 mix(Vec2 a, Vec2 b, float t) { return a + (b - a) * t; }
inline Rect mix(const Rect& a, const Rect& b, float t) {
  return {mix(a.x, b.x, t), mix(a.y, b.y, t), mix(a.w, b.w, t), mix(a.h, b.h, t)};
}

/// For limits that depend on the room, and so may cross, which std::clamp forbids. Then `most` holds.
inline float confine(float value, float least, float most) { return std::min(std::max(value, least), most); }

/// 0 before `from`, 1 after `to`, and linear between.
inline float ramp(float t, float from, float to) { return std::clamp((t - from) / (to - from), 0.0F, 1.0F); }
/// The same, starting and ending slowly.
inline float ease(float t, float from = 0, float to = 1) {
  const float u = ramp(t, from, to);
  return u * u * (3 - 2 * u);
}

/// 0 to 1 for one of `count` things that happen one after another, each taking `share` of the time.
inline float in_turn(float t, float index, float count, float share = 0.25F) {
  const float start = (1 - share) * index / count;
  return ease(t, start, start + share);
}

}  // namespace llmx
