#include "app/views/parts/shape_scale.hpp"

namespace llmx {
namespace {

constexpr float kLargestPitch = 44;       // with room for digits
constexpr float kWordPitch = kSmallText;  // with room for a label
constexpr float kLeastGrowth = 0.7F;      // 15 × 64 is then twice as wide as it is high
constexpr float kMostGrowth = 1e4F;       // which compresses nothing
constexpr Index kMostWords = 32;

/// The largest value between the two that passes the test; `low` if none does.
float largest_passing(float low, float high, const std::function<bool(float)>& passes) {
  if (passes(high)) return high;
  for (int halving = 0; halving < 20; ++halving) {
    const float middle = std::sqrt(low * high);
    (passes(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace

ShapeScale ShapeScale::largest(const Run& run, const Fits& fits) {
  ShapeScale scale;
  scale.words_ = std::min(kMostWords, std::max(run.length(), run.key_count()));
  scale.d_model_ = std::max<float>(scale.words_, run.config().d_model);
  const auto passes = [&](float pitch, float growth) {
    ShapeScale trial = scale;
    trial.pitch_ = pitch;
    trial.growth_ = growth;
    // A narrow model leaves some of the room unused, so that it can be seen to grow under the slider.
    trial.margin_ = scale.d_model_ > scale.words_ ? 1 + 0.9F / std::sqrt(scale.d_model_) : 1;
    return fits(trial);
  };

  // Room for the words comes first, then true shapes, and then larger cells.
  const bool is_true = passes(kWordPitch, kMostGrowth);
  scale.pitch_ =
      is_true ? largest_passing(kWordPitch, kLargestPitch, [&](float trial) { return passes(trial, kMostGrowth); })
              : largest_passing(0.05F, kWordPitch, [&](float trial) { return passes(trial, kLeastGrowth); });
  scale.growth_ = largest_passing(kLeastGrowth, kMostGrowth, [&](float trial) { return passes(scale.pitch_, trial); });
  return scale;
}

ShapeScale ShapeScale::largest(const Run& run, const Grid& grid, Vec2 room) {
  return largest(run, [&](const ShapeScale& scale) {
    return scale.length(grid.cols()) <= room.x && scale.length(grid.rows()) <= room.y;
  });
}

float ShapeScale::length(Index count) const {
  const auto cells = static_cast<float>(count);
  // How many times as long as a side of `from` cells one of `to` is drawn.
  const auto times = [&](float from, float to) {
    return to <= from ? 1 : std::min(to / from, 1 + growth_ * std::log(to / from));
  };
  return pitch_ * std::min(cells, words_) * times(words_, std::min(cells, d_model_)) * times(d_model_, cells) *
         (cells >= d_model_ ? margin_ : 1);
}

Rect largest_place(const Grid& grid, const Rect& room) {
  const float pitch = std::min({room.w / grid.cols(), room.h / grid.rows(), 64.0F});
  const auto side = [&](Index count, float longest) {
    return std::max(pitch * count, std::min(kWordPitch * count, longest / 2));
  };
  return grid.cols() > grid.rows()
             ? centred({pitch * grid.cols(), std::min(room.h, side(grid.rows(), pitch * grid.cols()))}, room)
             : centred({std::min(room.w, side(grid.cols(), pitch * grid.rows())), pitch * grid.rows()}, room);
}

void draw_break_mark(Stage& stage, const std::string& id, const Rect& cells, Index rows, Index cols) {
  constexpr float kTolerance = 1.2F;
  constexpr float kShortestSide = 40;
  const float stretch = (cells.h / rows) / (cells.w / cols);
  const bool of_columns = stretch > kTolerance;
  if ((!of_columns && stretch > 1 / kTolerance) || (of_columns ? cells.w : cells.h) < kShortestSide) return;

  const Vec2 middle = of_columns ? Vec2{cells.right() - std::min(22.0F, 0.16F * cells.w), cells.bottom()}
                                 : Vec2{cells.right(), cells.bottom() - std::min(22.0F, 0.16F * cells.h)};
  const Vec2 slant = of_columns ? Vec2{2, -4} : Vec2{4, -2};
  const Vec2 apart = of_columns ? Vec2{2.5F, 0} : Vec2{0, 2.5F};
  stage.canvas.path(id + "/break", {middle - slant, middle + slant}, stage.theme.panel, 5);
  stage.canvas.path(id + "/break/first", {middle - apart - slant, middle - apart + slant}, stage.theme.ink, 1.2F);
  stage.canvas.path(id + "/break/second", {middle + apart - slant, middle + apart + slant}, stage.theme.ink, 1.2F);
  set_tooltip(stage.canvas.control(id + "/break", Rect::around(middle, 12, 12)),
              stage.say(of_columns ? "common.break.columns" : "common.break.rows",
                        {{"count", grouped(of_columns ? cols : rows)}}));
}

}  // namespace llmx
