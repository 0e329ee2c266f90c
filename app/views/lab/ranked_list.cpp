#include "app/views/lab/cell_map.hpp"

namespace llmx {

void draw_largest(Stage& stage, Rect area, const std::string& heading, std::vector<RankedItem> items, bool has_signs) {
  Canvas& canvas = stage.canvas;
  const Theme& theme = stage.theme;

  std::erase_if(items, [](const RankedItem& each) { return std::isnan(each.estimate.mean); });
  std::ranges::stable_sort(items, std::greater(), [](const RankedItem& each) { return std::abs(each.estimate.mean); });
  const float pitch = std::clamp((area.h - 27) / std::max<float>(1, items.size()), 24.0F, 110.0F);
  const float half_bar = std::min(pitch / 4, 20.0F);
  items.resize(std::min(items.size(), static_cast<std::size_t>(std::max(0.0F, area.h - 26) / pitch)));
  area.h = 26 + pitch * items.size();
  canvas.figure({"largest", stage.say("experiments.largest_their_intervals"), area});
  canvas.label("lab/largest", area.take_top(20, 6),
               stage.figure_style.title.empty() ? heading : literal(stage.figure_style.title),
               within(area.w, bold(kNoteText)));

  float low = 0;
  float high = 1e-6F;
  float label_width = 36;
  TextStyle label_style = shortenable(bold(kNoteText));
  for (const RankedItem& each : items) {
    low = std::fmin(low, std::fmin(each.estimate.low, each.estimate.mean));
    high = std::fmax(high, std::fmax(each.estimate.high, each.estimate.mean));
    label_width = std::max(label_width, canvas.width(each.label, label_style) + 1);
  }
  label_style.max_width = std::min(label_width, area.w - 100);
  const int decimals = std::max(-low, high) < 0.2F ? 3 : 2;
  const Rect track = Rect::between(area.x + label_style.max_width + 8, area.y, area.right() - 56, area.bottom());
  const auto x_of = [&](float value) { return mix(track.x, track.right(), ramp(value, low, high)); };
  for (const RankedItem& item : items) {
    const lab::Estimate& estimate = item.estimate;
    const std::string id = "lab/largest/" + item.id;
    const Rect row = area.take_top(pitch);
    if (item.is_marked) canvas.box(id, row.inset(-3, 1), {theme.accent_wash, {}, kCorner});
    if (item.action) {
      add_click(canvas, id, row.inset(-3, 1), item.action, item.tooltip);
    } else if (!item.tooltip.empty()) {
      set_tooltip(canvas.control(id, row), item.tooltip);
    }
    const Color signed_color = estimate.mean < 0 ? theme.negative : theme.positive;
    const Color color = has_signs ? signed_color : theme.accent;
    const bool is_whole = std::abs(estimate.mean) >= 100 || (!has_signs && high > 10);
    canvas.text(id + "/name", row.left_middle(), item.label, label_style);
    canvas.label(id + "/value", row, (item.is_estimated ? "≈" : "") + number(estimate.mean, is_whole ? 0 : decimals),
                 {kNoteText, {}, Align::right});
    canvas.box(id + "/bar",
               Rect::between(x_of(std::min(0.0F, estimate.mean)), row.mid_y() - half_bar,
                             x_of(std::max(0.0F, estimate.mean)), row.mid_y() + half_bar),
               {theme.wash(color, item.is_estimated ? 0.2F : 0.55F)});
    if (!std::isnan(estimate.low))
      canvas.box(id + "/interval",
                 Rect::between(x_of(estimate.low), row.mid_y() - 1,
                               std::max(x_of(estimate.high), x_of(estimate.low) + 1), row.mid_y() + 1),
                 {theme.ink});
  }
  canvas.box("lab/largest/zero", {x_of(0) - 0.5F, track.y, 1, track.h}, {theme.frame});
}

void draw_highest_cells(Stage& stage, Rect area, const CellMap& map) {
  const auto item_of = [](const CellMap::Cell& cell) {
    return RankedItem{.id = cell.name,
                      .label = cell.name,
                      .estimate = {cell.value},
                      .is_marked = cell.is_marked,
                      .action = cell.action};
  };
  draw_largest(stage, area, stage.say("experiments.the_highest"), mapped(map.cells, item_of), /*has_signs=*/false);
}

}  // namespace llmx
