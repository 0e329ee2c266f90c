#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/projection.hpp"

namespace llmx::step5 {

ProjectionPlaces::ProjectionPlaces(const Stage& stage, Rect area) {
  constexpr float kSignRoom = 16 + kAxisRoom;
  constexpr float kSmaller = 0.6F;
  const Config& config = stage.config();
  area.take_left(kAxisRoom + kTokenRoom - 14);
  const float control_room = stage.is_lean() ? 0 : kBandControls;
  const float room = area.w - 2 * kSignRoom - control_room - kBandStrip - 4;
  const float least = std::min(112.0F, room / 4);  // for captions
  const auto side_slot = [&](const ShapeScale& at, Index cols) { return std::max(least, kSmaller * at.length(cols)); };
  const auto width = [&](const ShapeScale& at) {
    return side_slot(at, config.concat_width()) + std::max(least, at.length(config.d_model)) +
           side_slot(at, config.d_model);
  };
  const float ribbon_room = kStripHeight + 22;
  const ShapeScale scale = ShapeScale::largest(stage.run(), [&](const ShapeScale& trial) {
    return width(trial) <= room && trial.length(config.concat_width()) <= area.h &&
           kSmaller * trial.length(stage.run().length()) <= area.h - ribbon_room;
  });

  // All stand on one line, so that the ribbons have room above Concat.
  const float spare = (room - width(scale)) / 3;
  const auto stand = [&](const Rect& slot, Index rows, Index cols, float factor) {
    const Vec2 size = Vec2{scale.length(cols), scale.length(rows)} * factor;
    return Rect{slot.mid_x() - size.x / 2, area.bottom() - size.y, size.x, size.y};
  };
  const Rect first = area.take_left(side_slot(scale, config.concat_width()) + spare, kSignRoom + kBandStrip);
  const Rect second =
      area.take_left(std::max(least, scale.length(config.d_model)) + spare, 4 + control_room + kSignRoom);
  concat = stand(first, stage.run().length(), config.concat_width(), kSmaller);
  weights = stand(second, config.concat_width(), config.d_model, 1);
  controls = {std::max(weights.right(), weights.x + 36) + 4, weights.y, control_room, weights.h};
  output = stand(area, stage.run().length(), config.d_model, kSmaller);
  caption_widths = {first.w + kSignRoom - 6, second.w + kSignRoom - 6, area.w + 8};
}

}  // namespace llmx::step5
