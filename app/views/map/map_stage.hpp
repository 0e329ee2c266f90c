#pragma once

#include "app/map/map_world.hpp"
#include "app/views/map/play_order.hpp"
#include "app/views/parts/free_labels.hpp"
#include "app/views/parts/stage.hpp"

namespace llmx {

/// From the map's cells to the stage, and back.
class Viewport {
 public:
  Viewport(const MapFrame& frame, const Rect& area);

  /// The length of one cell.
  float scale() const { return static_cast<float>(scale_); }
  const Rect& area() const { return area_; }
  Vec2 place(Vec2 point) const;
  Rect place(const Rect& rect) const;
  bool shows(const Rect& placed) const { return !placed.inset(-8).intersect(area_).empty(); }
  /// Without the part that lies well outside the stage, which may be millions of pixels long.
  Rect crop(const Rect& placed) const { return placed.intersect(area_.inset(-40)); }

  /// The frame that this part of the stage would just fill.
  MapFrame frame_around(const Rect& placed) const;
  /// Keeps what is under `anchor` there.
  MapFrame zoomed(double factor, Vec2 anchor) const;
  MapFrame dragged(Vec2 by) const;

 private:
  MapFrame frame_;
  Rect area_;
  double scale_;
};

/// Where one model's map is drawn.
struct MapStage {
  const Stage& stage;
  const MapLayout& layout;
  Viewport view;
  FreeLabels& labels;
  std::string id;  // that its elements' ids start with
  /// Null where only the shapes are known.
  std::shared_ptr<const Run> run = {};
  float time = 1;  // of Play
  PlayOrder order{layout.config};
  Canvas& canvas = stage.canvas;
  const Theme& theme = stage.theme;
  const Config& config = layout.config;
  /// By layer. Finding a colour scale takes time, and all the heads of a matrix share one.
  mutable std::map<std::pair<int, Tensor>, TensorView> whole_views = {};

  float progress(int layer, int step) const { return order.progress(layer, step, time); }
  /// For what Play has not reached yet, and its labels.
  struct Dimming {
    Canvas::Scope shapes, words;
  };
  [[nodiscard]] Dimming dimmed_until(int layer, int step) const;

  /// Null until it has been measured.
  const LayerFlow* flow(int layer) const { return run && !run->flow.empty() ? run->flow[layer].get() : nullptr; }
  /// Of the followed token's row, against the model as trained: 0 for none, and 1 for as much as its own length.
  float change(int layer, Hook hook) const;
  float head_change(int layer, int head) const;
  /// As the user has set it, which may be ahead of the numbers.
  float gain(int layer, int head) const;
  Index followed(int layer) const { return run->followed_at(layer, stage.scene.inputs.token); }

  /// A click flies there.
  Control& add_target(const std::string& control_id, const Rect& placed, const Camera& camera) const;
  Action fly_to(const Rect& placed) const;
};

/// How strongly a change is lit, from 0 to 1. The root lets a change of a few percent be seen.
float glow_of(float change);
/// Around a part, wider and stronger the more it has changed.
void draw_glow(const MapStage& map, const std::string& id, const Rect& placed, float change);
/// A line for a tooltip; empty if nothing has changed.
std::string describe_change(const MapStage& map, float change);

}  // namespace llmx
