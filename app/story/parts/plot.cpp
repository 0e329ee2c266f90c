#include "app/story/parts/plot.hpp"

#include <numeric>

namespace llmx {
namespace {

float share(const PlotAxis& axis, float value) {
  if (!axis.logarithmic) return ramp(value, axis.low, axis.high);
  return ramp(std::log(std::max(value, axis.low)), std::log(axis.low), std::log(axis.high));
}

std::vector<float> ticks_of(const PlotAxis& axis) {
  return axis.ticks.empty() ? std::vector{axis.low, axis.high} : axis.ticks;
}

}  // namespace

Plot::Plot(Canvas& canvas, std::string id, Rect area, PlotAxis x, PlotAxis y, const PlotKey& key)
    : canvas_(canvas), id_(std::move(id)), x_(std::move(x)), y_(std::move(y)) {
  const Theme& theme = canvas.theme;
  canvas.figure({id_, fmt::format("Plot of {} against {}", y_.name, x_.name), area});
  if (!key.empty()) draw_key(canvas, id_ + "/key", area.take_top(16), key);
  float label_width = 0;
  for (const float tick : ticks_of(y_)) label_width = std::max(label_width, canvas.width(short_number(tick)));
  const Rect name_strip = area.take_left(16, label_width + 8);
  area.take_top(7);
  area.take_bottom(x_.ticks.empty() ? 20 : 36);
  area.take_right(canvas.width(short_number(ticks_of(x_).back())) / 2);
  inside_ = area;

  TextStyle style{kSmallText, theme.muted, Align::right};
  for (const float tick : ticks_of(y_)) {
    const float level = at(x_.low, tick).y;
    canvas.box(fmt::format("{}/grid{}", id_, tick), {area.x, level - 0.5F, area.w, 1}, {theme.border});
    canvas.text(fmt::format("{}/y{}", id_, tick), {area.x - 6, level}, short_number(tick), style);
  }
  canvas.path(id_ + "/axes", {{area.x, area.y}, {area.x, area.bottom()}, {area.right(), area.bottom()}}, theme.frame);
  style.align = Align::centre;
  for (const float tick : ticks_of(x_)) {
    canvas.text(fmt::format("{}/x{}", id_, tick), {at(tick, y_.low).x, area.bottom() + 13}, short_number(tick), style);
  }
  canvas.text(id_ + "/x-name", {area.mid_x(), area.bottom() + (x_.ticks.empty() ? 13 : 29)}, x_.name, style);
  style.vertical = true;
  canvas.text(id_ + "/y-name", {name_strip.x + 6, area.mid_y()}, y_.name, style);
}

Vec2 Plot::at(float x, float y) const {
  return {inside_.x + inside_.w * share(x_, x), inside_.bottom() - inside_.h * share(y_, y)};
}

void Plot::line(const std::string& name, std::vector<Vec2> points, const Color& color, float width) const {
  for (Vec2& point : points) point = at(point.x, point.y);
  canvas_.path(id_ + "/" + name, std::move(points), color, width);
}

void draw_key(Canvas& canvas, const std::string& id, Rect row, const PlotKey& entries) {
  for (std::size_t i = entries.size(); i-- > 0;) {
    const std::string entry = id + std::to_string(i);
    row.take_right(
        canvas.text(entry, row.right_middle(), entries[i].first, {kSmallText, canvas.theme.muted, Align::right}).w, 5);
    canvas.box(entry + "/swatch", row.take_right(10, 14).at_most(10, 10), {entries[i].second});
  }
}

std::vector<Vec2> loss_curve(const std::vector<float>& losses) {
  const Index count = std::ssize(losses);
  const Index stride = std::max<Index>(4, std::ssize(losses) / 100);
  std::vector<Vec2> points;
  for (Index first = 0; first < count; first += stride) {
    const Index end = std::min(count, first + stride);
    points.push_back(
        {static_cast<float>(end), std::accumulate(losses.begin() + first, losses.begin() + end, 0.0F) / (end - first)});
  }
  return points;
}

}  // namespace llmx
