#include "app/map/steering.hpp"
#include "app/state/actions.hpp"
#include "app/views/map/matrix_labels.hpp"
#include "app/views/map/parts.hpp"
#include "app/views/parts/cut_links.hpp"
#include "app/views/parts/figure.hpp"
#include "app/views/parts/heads.hpp"

namespace llmx {
namespace {

std::string id_of(const MapStage& map, const MapMatrix& matrix) {
  const std::string_view name = matrix.parameter.empty() ? info_of(matrix.ref.tensor).name : matrix.parameter;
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
  Heatmap heatmap{view.grid, view.scale, view.gain, view.open, map.theme.masked};
  const bool has_sink = placed.matrix.is(Tensor::pattern) && placed.cell < kDigitsWidth &&
                        rests_on_first_token(*map.run, placed.matrix.ref.layer);
  const auto first = has_sink ? std::optional(set_first_aside(heatmap, map.theme)) : std::nullopt;
  map.canvas.add(id, rect, heatmap);
  if (first) map.canvas.add(id + "/first", rect.column(0, placed.cols), *first);
  if (placed.cell < kDigitsWidth) return;
  // A number that the edge of the view or the rows' labels would cut is left out: it could lose its sign.
  const float label_room = view.rows.has_words() || view.rows.is_vocabulary ? kWordAxisRoom : kNumberAxisRoom;
  Rect legible = map.view.area();
  legible.take_left(rect.x < legible.x + label_room ? label_room : 0);
  legible = legible.inset(placed.cell / 2 + 22, 0).intersect(rect.inset(1));
  if (legible.empty()) return;
  const Cells seen = placed.cells_in(legible);
  heatmap.grid = view.grid.part({seen.row - part.row, seen.col, seen.rows, seen.cols});
  heatmap.open = view.open.from(seen.row, seen.col);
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
      const TensorView own = head_part(map.stage, view, *map.run, head, map.theme);
      draw_values(map, placed, id, own, {own.first_row, 0, map.config.d_k, placed.cols});
    }
    const Rect strip =
        by_rows ? Rect{bands[head].x - 6, band.y, 5, band.h} : Rect{band.x, bands[head].bottom() + 1, band.w, 3};
    map.canvas.box(id + "/strip", strip, {map.theme.head(head)});
    if (by_rows && head > 0 && band.h >= 10)
      map.canvas.box(id + "/edge", {band.x, bands[head].y - 0.5F, band.w, 1}, {map.theme.muted});
  }
}

/// Where a long table runs out of the view.
void draw_table_break(const MapStage& map, const PlacedMatrix& placed) {
  const Rect& rect = placed.rect;
  const float y = map.view.area().bottom() - 14;
  if (rect.h < 5 * rect.w || rect.w < 8 || rect.y > y - 40 || rect.bottom() < y + 20) return;
  const int teeth = 2 * static_cast<int>(std::ceil(rect.w / 16));
  std::vector<Vec2> zigzag;
  for (int tooth = 0; tooth <= teeth; ++tooth)
    zigzag.push_back({mix(rect.x - 2, rect.right() + 2, 1.0F * tooth / teeth), y + (tooth % 2 == 0 ? -2.5F : 2.5F)});
  map.canvas.path(placed.id + "/break", std::move(zigzag), map.theme.panel, 4);
}

/// The heads' cards are out of sight by then, so each band of W^O gets its gain again.
void draw_band_gains(const MapStage& map, const PlacedMatrix& placed, const std::vector<Rect>& bands) {
  const int layer = placed.matrix.ref.layer;
  const float gap = map.layout.layers[layer].sizes.gap * map.view.scale();
  if (gap < kBandGainRoom || placed.cell >= 24 || bands.front().h < 14) return;
  for (int head = 0; head < std::ssize(bands); ++head) {
    const float width = std::min(1.2F * gap - 14, 130.0F);
    Rect row = Rect{placed.rect.x - width - 10, bands[head].y, width, bands[head].h}.at_most(width, 22);
    if (!map.view.shows(row)) continue;
    const std::string id = fmt::format("{}/gain{}", placed.id, head);
    map.labels.offer(id + "/name", row.take_left(head < 100 ? 16 : 22, 2).right_middle(), std::to_string(head),
                     bold(kSmallText, map.theme.head_ink(head), Align::right));
    draw_gain_slider(map.canvas, id, row, {map.config.head(layer, head)}, map.stage.state,
                     std::min(6.0F, row.h / 2 - 1));
  }
}

std::string describe_map_cell(const Words& say, const TensorView& view, const AxisWords& rows, const AxisWords& cols,
                              const Cells& cell, float gain) {
  const auto place = [](const std::string& name, const AxisWords& words, Index at) {
    return words ? fmt::format("{} “{}”", name, words(at)) : fmt::format("{} {}", name, at);
  };
  const float value = view.grid.at(cell.row, cell.col);
  std::string shown = fmt::format("*{}*", number(gain * value, 4));
  if (gain != 1) shown += " " + say("labels.times_gain", {{"value", number(value, 4)}, {"gain", number(gain)}});
  if (view.open.hides(cell.row, cell.col)) shown = why_masked(say, view, cell.row, cell.col);
  return fmt::format("{}, {}: {}", place(say("labels.row"), rows, cell.row),
                     place(say("labels.column"), cols, cell.col), shown);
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
  control.tooltip = [=, run = map.run, change = describe_change(map, change_of(map, matrix)),
                     &say = map.stage.words()](Vec2 at) {
    if (!view) return about + change;
    const Cells cell = cell_at(at);
    const float gain = matrix.is(Tensor::w_o) ? run->interventions.gain(run->config().head(
                                                    matrix.ref.layer, static_cast<int>(cell.row / run->config().d_k)))
                                              : view->gain;
    return fmt::format("{}\n{}{}", about, describe_map_cell(say, *view, rows, cols, cell, gain), change);
  };

  if (placed.cell >= kDigitsWidth) {
    if (!view || !view->ref) return;
    control.on_click = [=, cuts = cuts_on_click(map.stage.scene),
                        run = map.stage.results.run.value](const Pointer& pointer) -> Action {
      const Cells cell = cell_at(pointer.at);
      if (const CellRef link = view->cell(cell.row, cell.col); cuts && is_link(*run, link))
        return toggle_link(*run, link);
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
    return steer_camera(run, [goal](const MapFrame&) { return goal; }, Flight().seconds);
  };
}

/// The links that are cut, and the number whose arithmetic is shown beside the map.
void mark_cells(const MapStage& map, const PlacedMatrix& placed, const TensorView& view) {
  mark_cut_links(map.canvas, map.stage.run(), view, placed.rect.intersect(map.view.area()),
                 [&](Index row, Index col) { return placed.place_of({row, col, 1, 1}); });
  const std::vector<CellRef>& inspected = map.stage.scene.view.inspected;
  if (!view.ref || inspected.empty() || inspected.back().matrix != view.cell(0, 0).matrix) return;
  Cells cell{inspected.back().row - view.first_row, inspected.back().col - view.first_col, 1, 1};
  if (is_transposed(placed.matrix)) std::swap(cell.row, cell.col);
  const Rect rect = placed.place_of(cell);
  if (placed.rect.contains(rect.centre()) && map.view.shows(rect))
    map.canvas.box(placed.id + "/inspected", rect.inset(-1), {{}, map.theme.ink, 0, 2.5F});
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
    draw_table_break(map, placed);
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
  mark_cells(map, placed, *view);
  if (titled) draw_open_title(map, placed, *view);
  draw_axis(map, placed, Side::rows, rows, followed);
  draw_axis(map, placed, Side::columns, cols, strongest);
  add_matrix_control(map, placed, view, rows, cols);
  if (matrix.is(Tensor::w_o)) draw_band_gains(map, placed, bands);
  if (view->ref && view->ref->layer == map.run->layer && is_available(*map.run, *view->ref) && titled)
    map.canvas.figure(figure_of(map.stage,
                                is_transposed(matrix) ? view_of(map.stage, map.run, *view->ref, map.theme) : *view,
                                placed.rect.intersect(map.view.area())));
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
