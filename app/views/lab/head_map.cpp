#include <fmt/format.h>
#include "app/views/lab/lab.hpp"
#include "app/views/parts/figure.hpp"

namespace llmx {
namespace {

ColorScale scale_for(const Theme& theme, const HeadMap& map) {
  if (map.from_zero) return {1, theme.accent, theme.panel, theme.accent, true};
  const float largest = map.values.array().isNaN().select(0, map.values).cwiseAbs().maxCoeff();
  if (largest < 1e-12F) return signed_scale(theme, 1);
  const float unit = std::pow(10.0F, std::floor(std::log10(largest))) / 2;
  return signed_scale(theme, std::ceil(largest / unit) * unit);
}

float name_room(const HeadGrid& grid) { return grid.encoder_layers > 0 ? 66 : 36; }

void draw_axes(Stage& stage, const Rect& cells, const HeadGrid& grid) {
  const int layers = grid.layers;
  const int heads = grid.heads;
  const auto stride = [](float pitch, float room) { return static_cast<int>(std::ceil(room / pitch)); };
  for (int layer = 0; layer < layers; layer += stride(cells.h / layers, 14)) {
    stage.canvas.text(fmt::format("lab/map/layer{}", layer), {cells.x - 5, cells.row(layer, layers).mid_y()},
                      grid.head(layer, 0).layer_name(), stage.note(Align::right));
  }
  for (int head = 0; head < heads; head += stride(cells.w / heads, heads > 100 ? 26 : 17)) {
    stage.canvas.text(fmt::format("lab/map/head{}", head), {cells.column(head, heads).mid_x(), cells.bottom() + 10},
                      std::to_string(head), stage.note(Align::centre));
  }
  stage.canvas.text("lab/map/cols", {cells.mid_x(), cells.bottom() + 26}, "head", stage.note(Align::centre));
  stage.canvas.text("lab/map/rows", {cells.x + 8 - name_room(grid), cells.mid_y()}, "layer",
                    {.color = stage.theme.muted, .align = Align::centre, .vertical = true});
}

void draw_muted_cell(Stage& stage, const std::string& id, const Rect& cell) {
  Canvas& canvas = stage.canvas;
  canvas.box(id, cell, {stage.theme.masked, stage.theme.backdrop});
  if (cell.h >= 14 && canvas.width("muted") <= cell.w - 2) {
    canvas.text(id + "/muted", cell.centre(), "muted", stage.note(Align::centre));
    return;
  }
  const Rect cross = cell.at_most(std::min(cell.w, cell.h) * 0.6F, std::min(cell.w, cell.h) * 0.6F);
  canvas.path(id + "/muted0", {{cross.x, cross.y}, {cross.right(), cross.bottom()}}, stage.theme.muted, 1.5F);
  canvas.path(id + "/muted1", {{cross.right(), cross.y}, {cross.x, cross.bottom()}}, stage.theme.muted, 1.5F);
}

}  // namespace

void draw_map(Stage& stage, Rect area, const HeadMap& map) {
  Canvas& canvas = stage.canvas;
  const Theme& theme = stage.theme;
  const Index layers = map.values.rows();
  const Index heads = map.values.cols();
  const ColorScale scale = scale_for(theme, map);
  const float conditions_height = map.conditions.empty() ? 0 : 18;
  area.h = std::min(area.h, 62 + conditions_height + 90.0F * layers);
  const Rect whole = area;
  Rect heading = area.take_top(20, 6);
  if (!map.values.array().isNaN().all())
    heading.take_right(
        draw_legend(stage, "lab/map/legend", scale, heading.right_middle(), Align::right, heading.w * 0.4F), 10);
  canvas.text("lab/map/title", heading.left_middle(), map.title, shortenable({13, {}, Align::left, true, heading.w}));
  if (!map.conditions.empty()) {
    canvas.text("lab/map/conditions", area.take_top(conditions_height).left_middle() + Vec2{0, -5}, map.conditions,
                shortenable(stage.note(Align::left, area.w)));
  }
  area.take_left(name_room(map.grid));
  area.take_bottom(36);
  draw_axes(stage, area, map.grid);

  const auto cell_of = [&](const HeadId& head) {
    return area.row(map.grid.layer_of(head), layers).column(head.index, heads);
  };
  for (const HeadId& head : map.grid.all()) {
    const float value = map[head];
    const Rect cell = cell_of(head);
    if (std::ranges::count(map.muted, head) > 0) {
      draw_muted_cell(stage, "lab/map/" + head.name(), cell);
      continue;
    }
    const Color fill = std::isnan(value) ? theme.masked : scale(value);
    canvas.box("lab/map/" + head.name(), cell, {fill, std::min(cell.w, cell.h) >= 12 ? theme.backdrop : Color()});
    const std::string digits = number(value, cell.w < 40 && scale.limit >= 1 && !map.from_zero ? 1 : 2);
    const bool stands_out = cell.w >= 60 || std::abs(value) >= 0.15F * scale.limit;
    if (!std::isnan(value) && stands_out && cell.h >= 14 && canvas.width(digits) <= cell.w - 2)
      canvas.text("lab/map/digits" + head.name(), cell.centre(), digits,
                  {cell.w >= 60 ? 15 : kSmallText, theme.text_on(fill), Align::centre});
  }
  canvas.box("lab/map/frame", area, {{}, theme.frame});
  for (const HeadId& head : map.marked) {
    if (map.grid.has(head)) draw_outline(stage, "lab/map/mark" + head.name(), cell_of(head), theme.ink, 2.5F);
  }
  canvas.figure({"map", "Map: " + map.title, whole, nullptr});
  canvas.figure({"map-values",
                 "The map's numbers",
                 {},
                 std::make_shared<const TensorView>(
                     TensorView{"map", {}, map.title, "", {"layer"}, {"head"}, Grid(map.values), scale})});

  const auto head_at = [=, grid = map.grid](Vec2 point) {
    const auto index = [](float share, Index count) {
      return static_cast<int>(std::min<Index>(count - 1, static_cast<Index>(share * count)));
    };
    return grid.head(index(ramp(point.y, area.y, area.bottom()), layers),
                     index(ramp(point.x, area.x, area.right()), heads));
  };
  Control& control = canvas.control("lab/map", area);
  control.cells = {static_cast<float>(heads), static_cast<float>(layers)};
  if (map.tooltip) control.tooltip = [=, tooltip = map.tooltip](Vec2 point) { return tooltip(head_at(point)); };
  if (map.on_click)
    control.on_click = [=, click = map.on_click](const Pointer& pointer) { return click(head_at(pointer.at)); };
}

HeadMap map_of(const Context& context, const lab::ResultPtr& record) {
  HeadMap map{metric_title(record->plan) + ": change", record->subject.grid};
  for (const lab::ResultRow& line : record->lines) map[line.heads[0]] = line.effect.mean;
  map.conditions = run_conditions(*record);
  for (const auto& [head, gain] : record->plan.interventions.gains()) {
    if (gain == 0) map.muted.push_back(head);
  }
  map.tooltip = [record](const HeadId& head) {
    if (record->plan.interventions.gain(head) == 0) return fmt::format("Head {} was muted throughout", head.name());
    const lab::ResultRow* line = line_of(*record, head);
    if (line == nullptr) return fmt::format("Head {}: not measured", head.name());
    return fmt::format("Head {}: {}{}", head.name(), interval_text(line->effect),
                       std::isnan(line->accuracy()) ? "" : fmt::format("\n{} correct", percent(line->accuracy())));
  };
  if (!lab_actions::is_about(*record, *context.run().model)) return map;
  if (context.marks_choice) map.marked = {context.head()};
  map.on_click = [prompts = record->plan.prompts](const HeadId& head) -> Action {
    return [head, prompts](AppState& state) {
      actions::select(state, head);
      if (state.scene.inputs.input.origin != TextOrigin::user) lab_actions::read_a_prompt(state, *prompts);
    };
  };
  return map;
}

}  // namespace llmx
