#include "app/state/actions.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/views/map/matrix_values.hpp"
#include "app/views/map/parts.hpp"
#include "app/views/parts/figure.hpp"

namespace llmx {
namespace {

constexpr float kLineRoom = 15;  // for a line of small text

/// A matrix where it is drawn.
struct PlacedMatrix {
  const MapMatrix& matrix;
  std::string id;
  Rect rect;
  /// For labels, beside it and under it.
  float room = 0;
  Index rows = static_cast<Index>(matrix.rect.h), cols = static_cast<Index>(matrix.rect.w);
  float cell = rect.w / cols;

  Rect place_of(const Cells& cells) const {
    return {rect.x + cell * cells.col, rect.y + cell * cells.row, cell * cells.cols, cell * cells.rows};
  }
  Cells cells_in(const Rect& area) const {
    const auto index = [&](float offset, Index count) {
      return std::clamp<Index>(static_cast<Index>(offset / cell), 0, count - 1);
    };
    const Index row = index(area.y - rect.y, rows);
    const Index col = index(area.x - rect.x, cols);
    return {row, col, index(area.bottom() - rect.y, rows) + 1 - row, index(area.right() - rect.x, cols) + 1 - col};
  }
  std::string shape() const { return fmt::format("{} × {}", grouped(rows), grouped(cols)); }
};

std::string id_of(const MapStage& map, const MapMatrix& matrix) {
  const std::string_view name =
      matrix.parameter.empty() ? kTensorNames.at(static_cast<std::size_t>(matrix.ref.tensor)) : matrix.parameter;
  const std::string id =
      fmt::format("{}/{}{}@{}", map.id, matrix.parameter.empty() ? "" : "weights.", name, matrix.ref.layer);
  return matrix.ref.head == kAllHeads ? id : fmt::format("{}.{}", id, matrix.ref.head);
}

/// From 0, a plain shape, to 1, its cells. Weights stay plain for longer, since their cells look like noise.
float openness_of(const MapStage& map, const MapMatrix& matrix) {
  const float scale = map.view.scale();
  if (matrix.is(Tensor::pattern)) return ramp(matrix.rect.w * scale, 5, 9);
  const float width = 5 * map.layout.stack_of(matrix.ref.layer).sizes.gap * scale;  // of a stream's matrix, as a rule
  return matrix.kind == MapMatrix::Kind::weight ? ramp(width, 180, 230) : ramp(width, 125, 160);
}

/// The heads' shares of a matrix: bands of rows in W^O, and of columns in the others. Empty if it has none.
std::vector<Rect> head_bands(const MapStage& map, const PlacedMatrix& placed) {
  const MapMatrix& matrix = placed.matrix;
  const bool by_rows = matrix.is(Tensor::w_o);
  const bool by_columns =
      matrix.is(Tensor::z) || matrix.is(Tensor::q) || matrix.is(Tensor::rot_q) ||
      (map.config.heads_per_key == 1 && (matrix.is(Tensor::k) || matrix.is(Tensor::rot_k) || matrix.is(Tensor::v)));
  if (matrix.ref.head != kAllHeads || (!by_rows && !by_columns)) return {};
  std::vector<Rect> bands(map.config.heads);
  for (int head = 0; head < map.config.heads; ++head)
    bands[head] = by_rows ? placed.rect.row(head, map.config.heads) : placed.rect.column(head, map.config.heads);
  return bands;
}

void draw_plain(const MapStage& map, const PlacedMatrix& placed, const std::vector<Rect>& bands) {
  const Theme& theme = map.theme;
  const MapMatrix& matrix = placed.matrix;
  if (!bands.empty() && map.config.d_k * placed.cell >= 0.7F) {
    for (int head = 0; head < std::ssize(bands); ++head) {
      const float strength = matrix.is(Tensor::w_o) ? 0.42F * map.gain(matrix.ref.layer, head) : 0.36F;
      if (map.view.shows(bands[head]))
        map.canvas.box(fmt::format("{}/band{}", placed.id, head), map.view.crop(bands[head]),
                       {theme.wash(theme.head(head), strength)});
    }
    return;
  }
  Color fill =
      matrix.kind == MapMatrix::Kind::weight ? theme.wash(theme.muted, 0.13F) : theme.wash(theme.accent, 0.24F);
  if (matrix.ref.head != kAllHeads) fill = theme.wash(theme.head(matrix.ref.head), 0.24F);
  map.canvas.box(placed.id + "/shape", map.view.crop(placed.rect), {fill});
}

void draw_values(const MapStage& map, const PlacedMatrix& placed, const std::string& id, const TensorView& view,
                 const Cells& part) {
  const Rect rect = placed.place_of(part);
  if (rect.intersect(map.view.area()).empty()) return;
  Heatmap heatmap{view.grid, view.scale, view.gain, view.causal ? std::optional<Index>(0) : std::nullopt,
                  map.theme.masked};
  map.canvas.add(id, rect, heatmap);
  if (placed.cell < kDigitsWidth) return;
  const Cells seen = placed.cells_in(rect.inset(1).intersect(map.view.area()));
  heatmap.grid = view.grid.part({seen.row - part.row, seen.col, seen.rows, seen.cols});
  if (view.causal) heatmap.mask_above = seen.row - seen.col;
  draw_digits(map.canvas, id, heatmap, placed.place_of(seen));
}

/// W^O goes band by band, each under its head's gain.
void draw_cells_of(const MapStage& map, const PlacedMatrix& placed, const TensorView& view,
                   const std::vector<Rect>& bands) {
  const bool by_rows = placed.matrix.is(Tensor::w_o);
  if (!by_rows) draw_values(map, placed, placed.id, view, {0, 0, placed.rows, placed.cols});
  for (int head = 0; head < std::ssize(bands); ++head) {
    if (!map.view.shows(bands[head])) continue;
    const std::string id = fmt::format("{}/head{}", placed.id, head);
    const Rect band = map.view.crop(bands[head]);
    if (by_rows) {
      const TensorView own = head_part(view, *map.run, head, map.theme);
      draw_values(map, placed, id, own, {own.first_row, 0, map.config.d_k, placed.cols});
    }
    const Rect strip =
        by_rows ? Rect{bands[head].x - 6, band.y, 5, band.h} : Rect{band.x, bands[head].bottom() + 1, band.w, 3};
    map.canvas.box(id + "/strip", strip, {map.theme.head(head)});
    if (by_rows && head > 0 && band.h >= 10)
      map.canvas.box(id + "/edge", {band.x, bands[head].y - 0.5F, band.w, 1}, {map.theme.muted});
  }
}

void draw_plain_title(const MapStage& map, const PlacedMatrix& placed) {
  const Rect& rect = placed.rect;
  const bool is_weight = placed.matrix.kind == MapMatrix::Kind::weight;
  if (rect.w < 14 || (!placed.matrix.parameter.empty() && rect.h < kLineRoom)) return;
  const std::string title = map_title(map, placed.matrix);
  TextStyle style{is_weight && rect.w > 60 ? 14.0F : kSmallText, {}, Align::centre, is_weight, rect.w - 2};
  if (rect.h < kLineRoom - 1) {
    style = {kSmallText, map.theme.muted, Align::left, false, rect.w + placed.room};
    if (placed.matrix.room_above * placed.cell >= 11)
      map.labels.offer(placed.id + "/title", {rect.x, rect.y - 7}, title, style);
    return;
  }
  // A long table has its name near the top of what is in view.
  const Rect seen = rect.intersect(map.view.area());
  const bool is_long = rect.h > 4 * rect.w;
  Vec2 at{seen.mid_x(), is_long ? seen.y + std::min(70.0F, seen.h / 2) : seen.mid_y()};
  if (seen.h >= 44 && map.canvas.width(placed.shape()) <= style.max_width) {
    const std::size_t space = map.canvas.width(title, style) > style.max_width ? title.find(' ') : std::string::npos;
    if (space != std::string::npos)
      map.labels.offer(placed.id + "/title-start", at - Vec2{0, 26}, title.substr(0, space), style);
    if (!map.labels.offer(placed.id + "/title", at - Vec2{0, 9}, title.substr(space + 1), style) && is_long) {
      map.labels.offer(placed.id + "/title", at - Vec2{0, 9}, title.substr(space + 1),
                       {kSmallText, {}, Align::centre, true, style.max_width});
    }
    map.labels.offer(placed.id + "/size", at + Vec2{0, 11}, placed.shape(),
                     {kSmallText, map.theme.muted, Align::centre});
  } else if (is_long && seen.h > 190) {
    map.labels.offer(placed.id + "/title", {at.x, seen.y + 10}, fmt::format("*{}*  {}", title, placed.shape()),
                     {.align = Align::right, .max_width = seen.h - 14, .vertical = true});
  } else {
    map.labels.offer(placed.id + "/title", at, title, style);
  }
}

/// Above the matrix, or in the corner of the view once that has moved out.
void draw_open_title(const MapStage& map, const PlacedMatrix& placed, const TensorView& view) {
  const Rect seen = placed.rect.intersect(map.view.area());
  const bool fits_above = placed.matrix.room_above * placed.cell >= 13 && seen.y - 18 >= map.view.area().y;
  if (!fits_above && (seen.h < 40 || seen.w < 60)) return;
  const TextStyle style{.size = seen.w > 240 ? 14 : kSmallText, .max_width = seen.w + (fits_above ? placed.room : -12)};
  const std::string limit = short_number(view.scale.limit);
  for (const std::string& title :
       {fmt::format("*{}*  {}   colours: {} to {}", view.title, placed.shape(),
                    view.scale.from_zero ? "0" : "−" + limit, limit),
        fmt::format("*{}*  {}", view.title, placed.shape()), fmt::format("*{}*", view.title)}) {
    if (title.find("colours") != std::string::npos && seen.w < 420) continue;
    if (fits_above ? map.labels.offer(placed.id + "/title", {seen.x, seen.y - 9}, title, style)
                   : map.labels.offer_on_paper(placed.id + "/title", {seen.x + 8, seen.y + 14}, title, style))
      return;
  }
}

/// Words or numbers along one side. They stay at the edge of the view when the matrix reaches beyond it.
void draw_axis(const MapStage& map, const PlacedMatrix& placed, const AxisWords& words, bool of_columns,
               std::optional<Index> favourite) {
  const Rect& area = map.view.area();
  if (placed.room < (words ? 34 : 22) || (!words && placed.cell < 24) || (of_columns ? placed.cols : placed.rows) == 1)
    return;
  const Cells seen = placed.cells_in(area);
  const float room = std::min(placed.room, 96.0F) - 6;
  const bool is_inside =
      of_columns ? placed.rect.bottom() + (words ? room : 20) > area.bottom() : placed.rect.x - room - 8 < area.x;
  if (is_inside && placed.cell < 16) return;

  const auto offer = [&](Index at) {
    const Rect cell = placed.place_of({at, at, 1, 1});
    const bool is_strong = at == favourite;
    TextStyle style = shortenable(
        {kSmallText, is_strong ? map.theme.ink : map.theme.muted, Align::right, is_strong, room, of_columns && words});
    Vec2 anchor = of_columns ? Vec2{cell.mid_x(), placed.rect.bottom() + 6} : Vec2{placed.rect.x - 8, cell.mid_y()};
    if (is_inside) {
      style.align = Align::left;
      anchor = of_columns ? Vec2{anchor.x, area.bottom() - 4} : Vec2{area.x + 5, anchor.y};
    }
    if (of_columns && !words) {
      style.align = Align::centre;
      anchor.y += is_inside ? -5 : 6;
    }
    const std::string id = fmt::format("{}/{}{}", placed.id, of_columns ? "column" : "row", at);
    const std::string text = words ? words(at) : std::to_string(at);
    if (is_inside) {
      map.labels.offer_on_paper(id, anchor, text, style);
    } else {
      map.labels.offer(id, anchor, text, style);
    }
  };
  if (favourite) offer(*favourite);
  if (placed.cell < 4) return;
  const auto stride = static_cast<Index>(std::ceil(kSmallText / placed.cell));
  const Index first = of_columns ? seen.col : seen.row;
  for (Index at = ceil_div(first, stride) * stride; at < first + (of_columns ? seen.cols : seen.rows); at += stride) {
    if (at != favourite) offer(at);
  }
}

std::string describe_map_cell(const TensorView& view, const AxisWords& rows, const AxisWords& cols, const Cells& cell,
                              float gain) {
  const auto place = [](const char* name, const AxisWords& words, Index at) {
    return words ? fmt::format("{} “{}”", name, words(at)) : fmt::format("{} {}", name, at);
  };
  const float value = view.grid.at(cell.row, cell.col);
  std::string shown = fmt::format("*{}*", number(gain * value, 4));
  if (gain != 1) shown += fmt::format(" = {} × gain {:.2f}", number(value, 4), gain);
  if (view.causal && cell.col > cell.row) shown = "*masked*: no token may look at a later one";
  return fmt::format("{}, {}: {}", place("row", rows, cell.row), place("column", cols, cell.col), shown);
}

/// A click comes nearer: first to all of the matrix, then to the digits under the pointer, and then to their
/// arithmetic.
void add_matrix_control(const MapStage& map, const PlacedMatrix& placed, const std::optional<TensorView>& view,
                        const AxisWords& rows, const AxisWords& cols) {
  const MapMatrix matrix = placed.matrix;
  const Rect rect = placed.rect;
  const auto cell_at = [matrix, rect](Vec2 at) { return PlacedMatrix{matrix, "", rect}.cells_in({at.x, at.y, 0, 0}); };
  Control& control = map.canvas.control(placed.id, map.view.crop(rect).inset(0, rect.h < 6 ? -2 : 0));

  const std::string about =
      fmt::format("*{}*, {}: {}", map_title(map, matrix), placed.shape(),
                  map.stage.say(matrix.kind == MapMatrix::Kind::weight ? "map.weight" : "map.activation"));
  control.tooltip = [=, run = map.run, change = describe_change(map, change_of(map, matrix))](Vec2 at) {
    if (!view) return about + change;
    const Cells cell = cell_at(at);
    const float gain = matrix.is(Tensor::w_o) ? run->interventions.gain(run->config().head(
                                                    matrix.ref.layer, static_cast<int>(cell.row / run->config().d_k)))
                                              : view->gain;
    return fmt::format("{}\n{}{}", about, describe_map_cell(*view, rows, cols, cell, gain), change);
  };

  if (placed.cell >= kDigitsWidth) {
    if (!view || !view->ref) return;
    control.on_click = [=](const Pointer& pointer) -> Action {
      const Cells cell = cell_at(pointer.at);
      return [inspected = is_transposed(matrix) ? view->cell(cell.col, cell.row)
                                                : view->cell(cell.row, cell.col)](AppState& state) {
        actions::show_layer(state, inspected.matrix.layer);
        if (inspected.matrix.head != kAllHeads) state.scene.inputs.head = inspected.matrix.head;
        state.scene.view.inspected = {inspected};
        state.scene.view.code = state.scene.view.lesson_folded = false;
      };
    };
    return;
  }
  const Rect seen =
      rect.h > 6 * rect.w ? rect.intersect(map.view.area()).at_most(rect.w, std::max(rect.w, 8 * placed.cell)) : rect;
  const Rect framed = seen.inset(-0.1F * seen.w - placed.cell, -0.14F * seen.h);
  const bool is_framed =
      MapFrame::around(framed).span > 0.7 * std::min(map.view.area().w, kFrameAspect * map.view.area().h);
  control.on_click = [=, viewport = map.view, run = map.stage.results.run.value,
                      cell = placed.cell](const Pointer& pointer) {
    const Rect whole = seen == rect ? framed : Rect::around({rect.mid_x(), pointer.at.y}, framed.w, framed.h);
    const MapFrame goal = viewport.frame_around(is_framed ? Rect::around(pointer.at, 12 * cell, 0) : whole);
    return map_actions::steer(run, [goal](const MapFrame&) { return goal; }, Flight().seconds);
  };
}

void draw_placed(const MapStage& map, const PlacedMatrix& placed, float openness, bool titled) {
  const MapMatrix& matrix = placed.matrix;
  const std::optional<TensorView> view = openness > 0 ? map_view_of(map, matrix) : std::nullopt;
  const std::vector<Rect> bands = head_bands(map, placed);
  draw_glow(map, placed.id, placed.rect, change_of(map, matrix));
  if (!view || openness < 1) draw_plain(map, placed, bands);
  if (view) {
    const auto fading_in = map.canvas.faded(openness);
    draw_cells_of(map, placed, *view, bands);
  }
  if (std::min(placed.rect.w, placed.rect.h) >= 5)
    map.canvas.box(placed.id + "/frame", map.view.crop(placed.rect),
                   {{}, view ? map.theme.frame : map.theme.frame.faded(0.7F)});
  if (!view) {
    draw_plain_title(map, placed);
    if (placed.rect.w >= 24 && map.run) add_matrix_control(map, placed, view, {}, {});
    return;
  }

  const int layer = matrix.ref.layer;
  const AxisWords rows = words_along(map.run, layer, view->rows, is_transposed(matrix));
  const AxisWords cols = words_along(map.run, layer, view->cols, false);
  const std::optional<Index> followed = view->rows.is_tokens ? std::optional(map.followed(layer)) : std::nullopt;
  if (followed && placed.cell >= 3)
    map.canvas.box(placed.id + "/token", map.view.crop(placed.place_of({*followed, 0, 1, placed.cols})),
                   {{}, map.theme.ink});
  std::optional<Index> strongest;
  if (followed && matrix.is(Tensor::pattern))
    map.run->trace.layers[layer]->patterns[matrix.ref.head].row(*followed).maxCoeff(&strongest.emplace());
  if (titled) draw_open_title(map, placed, *view);
  draw_axis(map, placed, rows, false, followed);
  draw_axis(map, placed, cols, true, strongest);
  add_matrix_control(map, placed, view, rows, cols);
  if (view->ref && view->ref->layer == map.run->layer && is_available(*map.run, *view->ref) && titled)
    map.canvas.figure(
        figure_of(map.stage, view_of(map.run, *view->ref, map.theme), placed.rect.intersect(map.view.area())));
}

}  // namespace

void draw_map_matrix(const MapStage& map, const MapMatrix& matrix) {
  const Rect rect = map.view.place(matrix.rect);
  const bool is_too_thin = std::min(rect.w, rect.h) < (matrix.parameter.empty() ? 0.0F : 2.2F);
  if (is_too_thin || !map.view.shows(rect)) return;
  const auto dimmed = map.dimmed_until(matrix.ref.layer, matrix.step);
  const MapSizes& sizes = map.layout.stack_of(matrix.ref.layer).sizes;
  const bool stands_close = matrix.ref.head != kAllHeads || matrix.rect.w == 1;
  const float room =
      (stands_close ? std::min(matrix.room_above, 2 * sizes.seam + 1) : 0.7F * sizes.gap) * map.view.scale();
  draw_placed(map, {matrix, id_of(map, matrix), rect, room}, openness_of(map, matrix), true);
}

void draw_enlarged_copy(const MapStage& map, const MapMatrix& matrix, const Rect& placed, float label_room) {
  if (map.view.shows(placed))
    draw_placed(map, {matrix, id_of(map, matrix) + "/enlarged", placed, label_room}, 1, false);
}

}  // namespace llmx
