#pragma once

#include "app/drawing/canvas.hpp"
#include "app/views/parts/stage.hpp"

namespace llmx {

struct PlotAxis {
  std::string name;
  float low = 0, high = 1;
  bool logarithmic = false;
  std::vector<float> ticks = {};  // the two ends, if none
};

/// An axis with round ticks that covers the values. NaNs are left out.
PlotAxis axis_over(std::string name, const std::vector<float>& values);

/// Names with their colours.
using PlotKey = std::vector<std::pair<std::string, Color>>;

/// Labelled axes, which then place points and lines.
class Plot {
 public:
  /// `area` includes the room for the labels.
  Plot(Stage& stage, std::string id, Rect area, PlotAxis x, PlotAxis y, const PlotKey& key = {});

  const Rect& inside() const { return inside_; }
  Vec2 at(float x, float y) const;
  void line(const std::string& name, std::vector<Vec2> points, const Color& color, float width = 2) const;

 private:
  Canvas& canvas_;
  std::string id_;
  PlotAxis x_, y_;
  Rect inside_;
};

/// At the right of `row`.
void draw_key(Canvas& canvas, const std::string& id, Rect row, const PlotKey& entries);

/// The loss at each step of a training, smoothed just enough to read.
std::vector<Vec2> loss_curve(const std::vector<float>& losses);

}  // namespace llmx
