#include "app/views/parts/cut_links.hpp"
#include "app/views/parts/figure.hpp"

namespace llmx {
namespace {

struct Lattice {
  Rect rect;
  Cells window;

  Rect cell(Index row, Index col) const {
    return rect.row(row - window.row, window.rows).column(col - window.col, window.cols);
  }
  std::pair<Index, Index> at(Vec2 point) const {
    return {window.row + rect.row_at(point, window.rows), window.col + rect.column_at(point, window.cols)};
  }
};

std::string describe_cell(const Words& say, const Run& run, const TensorView& view, Index row, Index col) {
  const float value = view.grid.at(row, col);
  std::string shown = fmt::format("*{}*", number(view.gain * value, 4));
  if (view.gain != 1)
    shown += " " + say("labels.times_gain", {{"value", number(value, 4)}, {"gain", number(view.gain)}});
  if (view.open.hides(row, col)) shown = why_masked(say, view, row, col);
  return fmt::format("{}: {}\n{}", view.title, describe_place(say, run, view, row, col), shown);
}

/// Outlines the inspected cell and its inputs, as far as they lie in this matrix.
void light_inspected(Stage& stage, const TensorView& view, const Lattice& lattice) {
  if (stage.arithmetic == nullptr) return;
  const CellRef& cell = stage.scene.view.inspected.back();
  std::vector<Region> regions = stage.arithmetic->inputs;
  regions.push_back({cell.matrix, {cell.row, cell.col, 1, 1}});
  const CellRef origin = view.cell(0, 0);
  for (std::size_t i = 0; i < regions.size(); ++i) {
    const auto& [matrix, cells] = regions[i];
    if (matrix != origin.matrix) continue;
    const Rect first = lattice.cell(cells.row - origin.row, cells.col - origin.col);
    const Rect lit = Rect{first.x, first.y, first.w * cells.cols, first.h * cells.rows}.intersect(lattice.rect);
    if (lit.w < 1e-3F || lit.h < 1e-3F) continue;
    const bool is_result = i + 1 == regions.size();
    draw_outline(stage, fmt::format("{}/lit{}", view.id, i), lit.inset(is_result ? -2 : -1),
                 is_result ? stage.theme.ink : stage.theme.accent, 2.5F);
  }
}

void add_cell_control(Stage& stage, const TensorView& view, const Lattice& lattice, const CellOptions& options) {
  Control& control = stage.canvas.control(view.id, lattice.rect);
  const bool cuts = view.ref && !options.on_click && cuts_on_click(stage.scene);
  control.tooltip = [run = stage.results.run.value, view, lattice, cuts, &say = stage.words()](Vec2 point) {
    const auto [row, col] = lattice.at(point);
    std::string about = describe_cell(say, *run, view, row, col);
    if (!cuts || !is_link(*run, view.cell(row, col))) return about;
    return about + "\n" + say(is_cut(*run, view.cell(row, col)) ? "labels.click_mends" : "labels.click_cuts");
  };
  control.cells = {static_cast<float>(lattice.window.cols), static_cast<float>(lattice.window.rows)};
  if (view.rows.is_tokens) control.token_at = [lattice](Vec2 point) { return lattice.at(point).first; };
  if (!view.ref) return;

  control.on_click = [view, ref = *view.ref, lattice, cuts, run = stage.results.run.value,
                      special = options.on_click](const Pointer& pointer) -> Action {
    const auto [row, col] = lattice.at(pointer.at);
    if (special) return special(row, col);
    if (cuts && is_link(*run, view.cell(row, col))) return toggle_link(*run, view.cell(row, col));
    return [ref, cell = view.cell(row, col), by_token = view.rows.is_tokens](AppState& state) {
      if (ref.head != kAllHeads) state.scene.inputs.head = ref.head;
      if (ref.tensor == Tensor::resid_post) actions::show_layer(state, ref.layer);
      if (ref.tensor == Tensor::attn_out || ref.tensor == Tensor::attn_result) state.scene.view.column = cell.col;
      if (by_token) state.scene.inputs.token = static_cast<int>(cell.row);
      state.scene.view.inspected = {cell};
      state.scene.view.code = state.scene.view.lesson_folded = false;
    };
  };
  control.on_wheel = [ref = *view.ref](const Pointer& pointer) -> Action {
    if (pointer.wheel <= 0) return {};
    return Action(actions::enlarge, ref);
  };
}

}  // namespace

bool rests_on_first_token(const Run& run, int layer) {
  const bool is_pretrained = !run.model->sandbox && !run.model->worked;
  return is_pretrained && run.config().is_causal(layer) && run.tokens_at(layer).size() > 2;
}

Heatmap set_first_aside(Heatmap& pattern, const Theme& theme) {
  constexpr Index kRowsRead = 24;
  const Grid& grid = pattern.grid;
  const Index rows = std::min(kRowsRead, grid.rows() - 1);
  // A typical row's largest share then gets a strong colour.
  const float typical = grid.part({grid.rows() - rows, 1, rows, grid.cols() - 1}).read().rowwise().maxCoeff().mean();
  pattern.scale.limit = std::clamp(1.5F * typical, 0.02F, 1.0F);
  return {grid.part({0, 0, grid.rows(), 1}),
          {1, theme.panel, theme.panel, theme.frame, true},
          1,
          pattern.open,
          pattern.masked};
}

void draw_digits(Canvas& canvas, const std::string& id, const Heatmap& heatmap, const Rect& rect) {
  const Index rows = heatmap.grid.rows();
  const Index cols = heatmap.grid.cols();
  const Rect first = rect.row(0, rows).column(0, cols);
  if (first.w < kDigitsWidth || first.h < 16) return;
  const Matrix values = heatmap.gain * heatmap.grid.read();
  const int decimals = first.w >= 52 && heatmap.scale.limit < 1 ? 3 : 2;
  const float size = first.w >= 72 && first.h >= 48 ? 16 : kSmallText;
  for (Index row = 0; row < rows; ++row) {
    for (Index col = 0; col < cols; ++col) {
      const float value = values(row, col);
      if (heatmap.open.hides(row, col) || std::abs(value) >= 9999.5F) continue;
      const int whole_digits = std::abs(value) < 9.995F ? 1 : (std::abs(value) < 99.95F ? 2 : 3);
      canvas.label(fmt::format("{}/digits{}.{}", id, row, col), rect.row(row, rows).column(col, cols),
                   number(value, whole_digits == 1 ? decimals : 3 - whole_digits),
                   {size, canvas.theme.text_on(heatmap.scale(value)), Align::centre});
    }
  }
}

void draw_cells(Stage& stage, const TensorView& view, const Rect& rect, const CellOptions& options) {
  const Theme& theme = stage.theme;
  const Cells window = options.window.rows > 0 ? options.window : Cells{0, 0, view.grid.rows(), view.grid.cols()};
  const Lattice lattice{rect, window};
  Heatmap heatmap{view.grid.part(window),
                  view.scale,
                  view.gain,
                  view.open.from(window.row, window.col),
                  theme.masked,
                  options.figure.empty() ? view.id : options.figure};
  const auto link = [&](Element& element) {
    element.from = options.from;
    element.to = options.to;
  };
  {
    const auto so_far = stage.canvas.clipped(options.written < 1 ? rect.part({0, 0, 1, options.written}) : kEverywhere);
    const auto first = options.sets_first_aside ? std::optional(set_first_aside(heatmap, theme)) : std::nullopt;
    link(stage.canvas.add(view.id, rect, heatmap));
    if (first) stage.canvas.add(view.id + "/first", rect.column(0, window.cols), *first);
    const auto once_whole = stage.canvas.faded(options.written < 1 ? 0 : 1);
    draw_digits(stage.canvas, view.id, heatmap, rect);
  }
  if (options.framed) {
    const Color frame = view.color.a > 0 && !view.scale.from_zero ? view.color : theme.frame;
    link(stage.canvas.box(view.id + "/frame", rect, {{}, frame}));
  }
  if (view.ref) light_inspected(stage, view, lattice);
  if (view.ref)
    mark_cut_links(stage.canvas, stage.run(), view, rect, [&](Index row, Index col) { return lattice.cell(row, col); });

  const Index token = stage.pointed_token();
  if (options.marks_token && view.rows.is_tokens && token >= window.row && token < window.row + window.rows) {
    draw_outline(stage, view.id + "/token", rect.row(token - window.row, window.rows), theme.ink, 1);
  }
  if (!view.term.empty() && stage.pointing.term == view.term) {
    stage.canvas.box(view.id + "/lit", rect.inset(-2), {theme.accent.faded(0.1F), theme.accent, 2, 2.5F});
  }
  if (options.framed) draw_break_mark(stage, view.id, rect, window.rows, window.cols);
  add_cell_control(stage, view, lattice, options);
  stage.canvas.figure(figure_of(stage, view, rect));
}

Figure figure_of(const Context& context, const TensorView& view, const Rect& rect) {
  const bool has_own_head = view.ref && view.cell(0, 0).matrix.head != kAllHeads;
  const std::string title =
      has_own_head ? context.say("labels.title_of_head",
                                 {{"title", Markup(view.title)},
                                  {"name", context.head_name(context.config().head(view.ref->layer, view.ref->head))}})
                   : view.title;
  return {view.id, title, rect, std::make_shared<const TensorView>(view)};
}

void draw_outline(Stage& stage, const std::string& id, const Rect& rect, const Color& color, float width) {
  const Rect visible = Rect::around(rect.centre(), std::max(rect.w + 1, 3.0F), std::max(rect.h + 1, 3.0F));
  stage.canvas.box(id, visible, {{}, color, 0, width});
}

}  // namespace llmx
