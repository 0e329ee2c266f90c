#include "app/views/lab/cell_map.hpp"

#include "app/views/parts/figure.hpp"

namespace llmx {
namespace {

float largest_in(const Matrix& values) { return values.array().isNaN().select(0, values).cwiseAbs().maxCoeff(); }

std::string id_in(const CellMap& map, const std::string& part) { return fmt::format("lab/{}/{}", map.id, part); }

ColorScale scale_for(const Stage& stage, const CellMap& map, const Matrix& values) {
  const Theme& theme = stage.theme;
  if (map.scale_from_zero)
    return {stage.figure_style.range.value_or(*map.scale_from_zero), theme.accent, theme.panel, theme.accent, true};
  if (stage.figure_style.range) return signed_scale(theme, *stage.figure_style.range);
  return signed_scale(theme, top_of_scale(map.largest.value_or(largest_in(values))));
}

float widest_label(Canvas& canvas, const CellMap::Side& side) {
  constexpr float kMost = 84;
  float widest = 0;
  for (const std::string& label : side.labels) widest = std::max(widest, canvas.width(literal(label)));
  return std::min(kMost, widest + 1);
}

/// Above and below its cells, at most.
float map_room_around(Stage& stage, const CellMap& map) {
  return 62 + std::max(18.0F, widest_label(stage.canvas, map.cols) - 8);
}

/// Draws the labels, and gives the room that is left for the cells.
Rect draw_sides(Stage& stage, Rect area, const CellMap& map) {
  Canvas& canvas = stage.canvas;
  const Index rows = std::ssize(map.rows.labels);
  const Index cols = std::ssize(map.cols.labels);
  const float left = widest_label(canvas, map.rows);
  const float widest = widest_label(canvas, map.cols);
  const Rect names = area.take_left(left + 22);
  const bool is_upright = widest > 26 && widest + 4 > area.w / cols;
  const float below = is_upright ? widest + 4 : 18;
  area.take_bottom(below + 18);

  const auto stride = [](float pitch, float room) {
    return static_cast<Index>(std::ceil(room / std::max(0.01F, pitch)));
  };
  for (Index row = 0; row < rows; row += stride(area.h / rows, 14))
    canvas.text(id_in(map, fmt::format("layer{}", row)), {area.x - 5, area.row(row, rows).mid_y()},
                literal(map.rows.labels[row]), shortenable(stage.note(Align::right, left)));
  TextStyle style = shortenable(stage.note(is_upright ? Align::right : Align::centre, widest));
  style.vertical = is_upright;
  for (Index col = 0; col < cols; col += stride(area.w / cols, is_upright ? 14 : widest + 2))
    canvas.text(id_in(map, fmt::format("head{}", col)),
                {area.column(col, cols).mid_x(), area.bottom() + (is_upright ? 4.0F : 10.0F)},
                literal(map.cols.labels[col]), style);
  canvas.text(id_in(map, "cols"), {area.mid_x(), area.bottom() + below + 8}, map.cols.name, stage.note(Align::centre));
  canvas.text(id_in(map, "rows"), {names.x + 7, area.mid_y()}, map.rows.name,
              {.color = stage.theme.muted, .align = Align::centre, .vertical = true});
  return area;
}

void draw_muted_cell(Stage& stage, const std::string& id, const Rect& cell) {
  Canvas& canvas = stage.canvas;
  canvas.box(id, cell, {stage.theme.masked, stage.theme.backdrop});
  if (cell.h >= 14 && canvas.width(stage.say("experiments.muted")) <= cell.w - 2) {
    canvas.label(id + "/muted", cell, stage.say("experiments.muted"), stage.note(Align::centre));
    return;
  }
  const Rect cross = cell.at_most(std::min(cell.w, cell.h) * 0.6F, std::min(cell.w, cell.h) * 0.6F);
  canvas.path(id + "/muted0", {{cross.x, cross.y}, {cross.right(), cross.bottom()}}, stage.theme.muted, 1.5F);
  canvas.path(id + "/muted1", {{cross.right(), cross.y}, {cross.x, cross.bottom()}}, stage.theme.muted, 1.5F);
}

void draw_cell(Stage& stage, const CellMap& map, const std::string& name, const Rect& rect, const CellMap::Cell& cell,
               const ColorScale& scale) {
  Canvas& canvas = stage.canvas;
  const Theme& theme = stage.theme;
  const std::string id = id_in(map, name);
  if (cell.is_muted) return draw_muted_cell(stage, id, rect);
  const Color fill = std::isnan(cell.value) ? theme.masked : scale(cell.value);
  const float side = std::min(rect.w, rect.h);
  if (cell.is_estimated) {
    canvas.box(id, rect.inset(std::min(2.0F, 0.06F * side)), {fill, side >= 12 ? theme.border : Color(), 0.44F * side});
  } else {
    canvas.box(id, rect, {fill, side >= 12 ? theme.backdrop : Color()});
  }
  int decimals = rect.w < 40 && scale.limit >= 1 ? 1 : 2;
  if (scale.from_zero) decimals = scale.limit > 10 ? 0 : (scale.limit > 2 ? 1 : 2);
  const std::string digits = number(cell.value, decimals);
  const bool stands_out = rect.w >= 60 || std::abs(cell.value) >= 0.15F * scale.limit;
  if (!std::isnan(cell.value) && stands_out && rect.h >= 14 && canvas.width(digits) <= rect.w - 2)
    canvas.label(id_in(map, "digits" + name), rect, digits,
                 {rect.w >= 60 && rect.h >= 20 ? 15 : kSmallText, theme.text_on(fill), Align::centre});
}

Axis axis_of(const CellMap::Side& side) {
  Axis axis{side.name};
  if (!side.is_numbered) axis.labels = side.labels;
  return axis;
}

void take_map_heading(Stage& stage, Rect& area, const CellMap& map, const std::optional<ColorScale>& scale) {
  Canvas& canvas = stage.canvas;
  const std::string title = stage.figure_style.title.empty() ? map.title : literal(stage.figure_style.title);
  const TextStyle style = shortenable(bold(kNoteText));
  // A figure's title is not cut short: it takes lines of its own.
  const bool stands_apart = stage.audience == Audience::print && canvas.width(title, style) > area.w - 130;
  if (stands_apart) canvas.take_paragraph(id_in(map, "title"), area, 0, title, style);
  Rect heading = area.take_top(20, 6);
  if (scale)
    heading.take_right(
        draw_legend(stage, id_in(map, "legend"), *scale, heading.right_middle(), Align::right, heading.w * 0.4F), 10);
  if (!stands_apart) canvas.label(id_in(map, "title"), heading, title, within(heading.w, bold(kNoteText)));

  // A difference has a line for each run, and neither may be cut off.
  const bool names_two = map.conditions.find('\n') != std::string::npos;
  std::string conditions = stage.figure_style.title.empty() ? map.conditions : "";
  if (names_two && !conditions.empty())
    area.take_top(canvas.paragraph(id_in(map, "runs"), area.moved(0, -4), std::exchange(conditions, ""), stage.note()),
                  4);
  if (std::ranges::any_of(map.cells, &CellMap::Cell::is_estimated))
    conditions = stage.say("experiments.round_cells_estimated",
                           {{"conditions", Markup(conditions.empty() ? "" : "  ·  " + conditions)}});
  if (!conditions.empty())
    canvas.text(id_in(map, "conditions"), area.take_top(18).left_middle() + Vec2{0, -5}, conditions,
                shortenable(stage.note(Align::left, area.w)));
}

}  // namespace

CellMap::CellMap(std::string heading, Side down, Side across)
    : title(std::move(heading)),
      rows(std::move(down)),
      cols(std::move(across)),
      cells(rows.labels.size() * cols.labels.size()) {}

CellMap CellMap::of_heads(const Words& say, std::string title, const HeadGrid& grid) {
  Side layers{say("experiments.layer"), {}, true};
  Side heads{say("labels.head_report"), {}, true};
  for (int layer = 0; layer < grid.layers; ++layer) layers.labels.push_back(grid.head(layer, 0).layer_name());
  for (int head = 0; head < grid.heads; ++head) heads.labels.push_back(std::to_string(head));
  CellMap map(std::move(title), std::move(layers), std::move(heads));
  for (const HeadId& head : grid.all()) map.cells[grid.place_of(head)].name = head.name();
  return map;
}

Matrix CellMap::values() const {
  Matrix all(rows.labels.size(), cols.labels.size());
  std::ranges::transform(cells, all.data(), &Cell::value);
  return all;
}

void draw_map(Stage& stage, Rect area, const CellMap& map) {
  Canvas& canvas = stage.canvas;
  const Matrix values = map.values();
  const ColorScale scale = scale_for(stage, map, values);
  if (stage.audience != Audience::print) area.h = std::min(area.h, map_room_around(stage, map) + 90.0F * values.rows());
  const Rect whole = area;
  take_map_heading(stage, area, map, values.array().isNaN().all() ? std::nullopt : std::optional(scale));
  area = draw_sides(stage, area, map);

  const auto rect_of = [&](Index at) {
    const Index row = at / values.cols();
    return area.row(row, values.rows()).column(at % values.cols(), values.cols());
  };
  const auto name_of = [&](Index at) {
    return map.cells[at].name.empty() ? fmt::format("{}x{}", at / values.cols(), at % values.cols())
                                      : map.cells[at].name;
  };
  for (Index at = 0; at < values.size(); ++at) draw_cell(stage, map, name_of(at), rect_of(at), map.cells[at], scale);
  canvas.box(id_in(map, "frame"), area, {{}, stage.theme.frame});
  for (Index at = 0; at < values.size(); ++at) {
    if (map.cells[at].is_marked)
      draw_outline(stage, id_in(map, "mark" + name_of(at)), rect_of(at), stage.theme.ink, 2.5F);
  }
  canvas.figure({map.id, stage.say("experiments.map_title", {{"title", Markup(map.title)}}), whole, nullptr});
  canvas.figure({map.id + "-values",
                 stage.say("experiments.the_map_numbers"),
                 {},
                 std::make_shared<const TensorView>(
                     TensorView{"map", {}, map.title, "", axis_of(map.rows), axis_of(map.cols), Grid(values), scale})});

  const auto cell_at =
      [area, rows = values.rows(), cols = values.cols(),
       cells = std::make_shared<const std::vector<CellMap::Cell>>(map.cells)](Vec2 point) -> const CellMap::Cell& {
    return (*cells)[area.row_at(point, rows) * cols + area.column_at(point, cols)];
  };
  Control& control = canvas.control("lab/" + map.id, area);
  control.cells = {static_cast<float>(values.cols()), static_cast<float>(values.rows())};
  control.tooltip = [cell_at](Vec2 point) { return cell_at(point).tooltip ? cell_at(point).tooltip() : ""; };
  if (std::ranges::any_of(map.cells, [](const CellMap::Cell& cell) { return static_cast<bool>(cell.action); }))
    control.on_click = [cell_at](const Pointer& pointer) { return cell_at(pointer.at).action; };
}

float top_of_scale(float largest) {
  if (largest < 1e-12F) return 1;
  const float unit = std::pow(10.0F, std::floor(std::log10(largest))) / 2;
  return std::ceil(largest / unit) * unit;
}

void draw_two_maps(Stage& stage, Rect area, CellMap left, CellMap right) {
  right.id = "other-map";
  left.largest = right.largest = std::max(largest_in(left.values()), largest_in(right.values()));
  if (left.scale_from_zero) left.scale_from_zero = right.scale_from_zero = top_of_scale(*left.largest);
  draw_map(stage, area.column(0, 2, 24), left);
  draw_map(stage, area.column(1, 2, 24), right);
}

void draw_map_and_list(Stage& stage, const CellMap& map, const std::function<void(Rect)>& draw_list) {
  if (stage.lone_figure == "map") return draw_map(stage, stage.area, map);
  if (!stage.lone_figure.empty()) return draw_list(stage.area);
  Rect side = stage.area;
  const auto rows = static_cast<float>(map.rows.labels.size());
  const float map_height = map_room_around(stage, map) + std::clamp(0.14F * side.h, 70.0F, 90.0F) * rows;
  draw_map(stage,
           rows > 2 ? side.take_left(side.w - std::max(210.0F, side.w * 0.3F) - 18, 18) : side.take_top(map_height, 12),
           map);
  draw_list(side);
}

}  // namespace llmx
