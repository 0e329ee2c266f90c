#include "app/views/parts/bars.hpp"

namespace llmx {

void draw_profile(Stage& stage, const std::string& id, const Rect& rect, const Grid& row, const ColorScale& scale,
                  float grown) {
  const Matrix values = row.reduce(1, static_cast<Index>(std::ceil(row.cols() / std::max(1.0F, rect.w / 3))));
  const float zero = scale.from_zero ? rect.bottom() : rect.mid_y();
  for (Index i = 0; i < values.cols(); ++i) {
    const float value = values(0, i);
    const Rect slot = rect.column(i, values.cols());
    const Rect bar = slot.inset(slot.w > 5 ? 1 : 0, 0);
    const std::string bar_id = fmt::format("{}/{}", id, i);
    if (std::isinf(value)) {
      stage.canvas.box(bar_id, bar, {stage.theme.masked.faded(grown)});
      continue;
    }
    const float tip = zero - (zero - rect.y) * grown * std::clamp(value / scale.limit, -1.0F, 1.0F);
    stage.canvas.box(bar_id, Rect::between(bar.x, std::min(zero, tip), bar.right(), std::max(zero, tip)),
                     {value < 0 ? scale.negative : scale.positive});
  }
  stage.canvas.box(id + "/zero", {rect.x, zero - 0.5F, rect.w, 1}, {stage.theme.frame});
}

void draw_ranking(Stage& stage, const std::string& id, Rect area, const std::string& heading,
                  const std::vector<RankedBar>& bars, float grown) {
  Canvas& canvas = stage.canvas;
  const float pitch = std::clamp((area.h - 30) / std::max<float>(1, bars.size()), 22.0F, 36.0F);
  area = area.at_most(area.w, 30 + pitch * bars.size());
  canvas.figure({id, heading, area});
  canvas.label(id + "/heading", area.take_top(24, 6), heading, within(area.w, bold(kBodyText)));
  const float name_width = std::min(110.0F, area.w * 0.3F);
  for (std::size_t rank = 0; rank < bars.size() && area.h >= pitch - 0.5F; ++rank) {
    const RankedBar& bar = bars[rank];
    const std::string row_id = fmt::format("{}{}", id, rank);
    Rect row = area.take_top(pitch);
    if (bar.action) add_click(canvas, row_id, row.inset(-4, 1), bar.action);
    canvas.label(row_id + "/token", row.take_left(name_width, 6), bar.name,
                 within(name_width, {kBodyText, {}, Align::left, rank == 0}));
    canvas.label(row_id + "/figure", row.take_right(56, 6), bar.figure, {kNoteText, {}, Align::right});
    draw_bar(canvas, row_id, row.at_most(INFINITY, pitch * 0.5F), bar.value * grown, bar.before, stage.theme.accent);
  }
}

void draw_waiting(Stage& stage, const Rect& area) {
  stage.canvas.label("waiting", area, stage.say_waiting("common.measuring"),
                     {kBodyText, stage.theme.muted, Align::centre});
}

}  // namespace llmx
