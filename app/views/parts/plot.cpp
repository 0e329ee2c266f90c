#include "app/views/parts/plot.hpp"

#include <numeric>

namespace llmx {
namespace {

float share(const PlotAxis& axis, float value) {
  if (!axis.logarithmic) return ramp(value, axis.low, axis.high);
  return ramp(std::log(std::max(value, axis.low)), std::log(axis.low), std::log(axis.high));
}

/// Three digits keep close ticks apart.
std::string tick_label(float tick) {
  if (std::abs(tick) < 0.001F || std::abs(tick) >= 1000) return short_number(tick);
  return (tick < 0 ? "−" : "") + fmt::format("{:.3g}", std::abs(tick));
}

std::vector<float> ticks_of(const PlotAxis& axis) {
  return axis.ticks.empty() ? std::vector{axis.low, axis.high} : axis.ticks;
}

}  // namespace

PlotAxis axis_over(std::string name, const std::vector<float>& values) {
  float low = NAN;
  float high = NAN;
  for (const float value : values) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  if (!std::isfinite(high - low)) low = high = 0;
  const float span = std::max({high - low, 0.004F, 0.1F * std::abs(high)});
  const float power = std::pow(10.0F, std::floor(std::log10(span / 2)));
  const float step = power * (span / power > 10 ? 5.0F : (span / power > 4 ? 2.0F : 1.0F));
  PlotAxis axis{std::move(name)};
  const auto first = std::lround(std::floor(low / step));
  for (auto tick = first; tick <= std::max(first + 1, std::lround(std::ceil(high / step))); ++tick)
    axis.ticks.push_back(step * tick);
  axis.low = axis.ticks.front();
  axis.high = axis.ticks.back();
  return axis;
}

Plot::Plot(Stage& stage, std::string id, Rect area, PlotAxis x, PlotAxis y, const PlotKey& key)
    : canvas_(stage.canvas), id_(std::move(id)), x_(std::move(x)), y_(std::move(y)) {
  Canvas& canvas = stage.canvas;
  const Theme& theme = canvas.theme;
  canvas.figure({id_, stage.say("labels.plot_of_against", {{"y", Markup(y_.name)}, {"x", Markup(x_.name)}}), area});
  if (!key.empty()) draw_key(canvas, id_ + "/key", area.take_top(16), key);
  float label_width = 0;
  for (const float tick : ticks_of(y_)) label_width = std::max(label_width, canvas.width(tick_label(tick)));
  const Rect name_strip = area.take_left(16, label_width + 8);
  area.take_top(7);
  area.take_bottom(x_.ticks.empty() ? 20 : 36);
  area.take_right(canvas.width(tick_label(ticks_of(x_).back())) / 2);
  inside_ = area;

  TextStyle style{kSmallText, theme.muted, Align::right};
  for (const float tick : ticks_of(y_)) {
    const float level = at(x_.low, tick).y;
    canvas.box(fmt::format("{}/grid{}", id_, tick), {area.x, level - 0.5F, area.w, 1}, {theme.border});
    canvas.text(fmt::format("{}/y{}", id_, tick), {area.x - 6, level}, tick_label(tick), style);
  }
  canvas.path(id_ + "/axes", {{area.x, area.y}, {area.x, area.bottom()}, {area.right(), area.bottom()}}, theme.frame);
  style.align = Align::centre;
  for (const float tick : ticks_of(x_)) {
    canvas.text(fmt::format("{}/x{}", id_, tick), {at(tick, y_.low).x, area.bottom() + 13}, tick_label(tick), style);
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
    canvas.take_label(entry, row, 5, entries[i].first, canvas.note(Align::right));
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
