#include "app/views/worked/number_table.hpp"

#include "app/state/weight_edits.hpp"
#include "app/views/parts/figure.hpp"

namespace llmx {
namespace {

/// In the worked model a vote or a fact is about 1, and gets a clear colour that still lets its digits be read.
Color fill_of(const Stage& stage, const NumberTable& table, float value) {
  if (table.is_attention) return table.view.scale(value);
  const float strength = 0.62F * std::abs(value) / (std::abs(value) + 1);
  return stage.theme.wash(value < 0 ? stage.theme.negative : stage.theme.positive, strength);
}

std::string name_along(const Stage& stage, const Axis& axis, Index at) {
  if (axis.is_tokens) return stage.token_text(at);
  if (axis.is_vocabulary) return literal(stage.word(static_cast<TokenId>(at)));
  return axis.labels.empty() ? "" : axis.labels[at];
}

std::optional<WeightCell> weight_of(const Stage& stage, const NumberTable& table, Index row, Index col) {
  if (table.weight) return table.weight(row, col);
  const std::optional<TensorRef>& ref = table.view.ref;
  if (!ref || (ref->tensor == Tensor::w_o && !stage.run().switches().output_projection)) return std::nullopt;
  return weight_at(table.view.cell(row, col));
}

void add_table_control(Stage& stage, const NumberTable& table, const std::string& id, const Rect& rect, Index row,
                       Index col) {
  if (table.on_click) {
    add_click(stage.canvas, id, rect, table.on_click(row, col)).highlight = 0;
  } else if (const std::optional<WeightCell> weight = weight_of(stage, table, row, col)) {
    Control& control = add_click(stage.canvas, id, rect, {}, stage.say("worked.click_to_edit"));
    control.highlight = 0;
    control.menu = [weight = *weight, now = table.view.grid.at(row, col), &say = stage.words()] {
      return weight_menu(say, weight, now);
    };
    if (stage.scene.inputs.model.edits.contains(*weight))
      stage.canvas.box(id + "/edited", rect.inset(1.5F), {{}, stage.theme.change, kCorner - 2, 3});
  } else if (table.view.ref && !stage.scene.stop()) {
    const auto inspect = [cell = table.view.cell(row, col)](AppState& state) {
      if (cell.matrix.head != kAllHeads) state.scene.inputs.head = cell.matrix.head;
      state.scene.view.inspected = {cell};
      state.scene.view.code = state.scene.view.lesson_folded = false;
    };
    add_click(stage.canvas, id, rect, inspect, stage.say("worked.click_to_follow")).highlight = 0;
  }
}

/// Gives what it says.
std::string draw_table_cell(Stage& stage, const NumberTable& table, Index row, Index col) {
  const TensorView& view = table.view;
  const std::string id = fmt::format("{}/cell{}.{}", table.id(), row, col);
  const float value = view.gain * view.grid.at(row, col);
  const bool is_masked = view.open.hides(row, col);
  std::string text = table.is_attention ? fmt::format("{:.0f}%", 100 * value) : signed_number(value, table.decimals);
  if (is_masked) text = stage.say("worked.masked");

  const Rect place = table.at(row, col);
  const Arrival arrival = table.arrival ? table.arrival(row, col) : Arrival();
  if (arrival.t <= 0 || place.empty()) return text;
  const bool is_folded = contains(table.folds.rows, row) || contains(table.folds.cols, col);
  const Rect rect = mix(Rect::around(arrival.from.centre(), place.w, place.h), place, arrival.t);
  const Canvas::Scope underway(stage.canvas, ramp(arrival.t, 0, 0.1F), kEverywhere, arrival.t < 1 ? 1 : 0);
  const Color fill =
      is_masked ? stage.theme.masked : (value == 0 ? stage.theme.backdrop : fill_of(stage, table, value));
  stage.canvas.box(id + "/fill", rect.inset(is_folded ? 1 : 1.5F), {fill, {}, is_folded ? 2 : kCorner - 2});
  if (is_folded || is_masked) return text;

  TextStyle style{.size = table.cell.x >= 48 && table.cell.y >= 26 ? kLargeText : kNoteText,
                  .color = value == 0 ? stage.theme.muted : stage.theme.text_on(fill),
                  .align = Align::centre,
                  .travels = true};
  const bool fits = stage.canvas.width(text, style) <= rect.w - 3;
  stage.canvas.text(id, rect.centre(), fits ? text : brief_number(value, 1), within(rect.w - 1, style));
  if (arrival.t < 1) return text;
  add_table_control(stage, table, id, rect, row, col);
  const std::vector<CellRef>& inspected = stage.scene.view.inspected;
  if (view.ref && !inspected.empty() && inspected.back() == view.cell(row, col))
    stage.canvas.box(id + "/inspected", rect.inset(1), {{}, stage.theme.accent, kCorner - 2, 2.5F});
  return text;
}

void draw_table_names(Stage& stage, const NumberTable& table) {
  const TensorView& view = table.view;
  const auto ink = [&](const std::string& name, bool recedes) {
    return name == kSpareColumn || recedes ? stage.theme.muted : stage.theme.ink;
  };
  for (Index row = 0; table.names_rows && row < view.grid.rows(); ++row) {
    if (contains(table.folds.rows, row)) continue;
    const std::string name = name_along(stage, view.rows, row);
    stage.canvas.text(
        fmt::format("{}/row{}", table.id(), row), table.at(row, 0).left_middle() - Vec2{5, 0}, name,
        {kNoteText, ink(name, table.strong_row && row != table.strong_row), Align::right, row == table.strong_row});
  }
  for (Index col = 0; table.names_columns && col < view.grid.cols(); ++col) {
    if (contains(table.folds.cols, col)) continue;
    const std::string name = name_along(stage, view.cols, col);
    stage.canvas.text(fmt::format("{}/column{}", table.id(), col), {table.at(0, col).mid_x(), table.corner.y - 11},
                      name,
                      within(table.cell.x + 1,
                             {.size = kNoteText, .color = ink(name, false), .align = Align::centre, .travels = true}));
  }
  if (!table.title.empty())
    stage.canvas.text(table.id() + "/title",
                      {table.cells().mid_x(), table.corner.y - (table.names_columns ? 32.0F : 13.0F)}, table.title,
                      {kBodyText, {}, Align::centre});
}

}  // namespace

std::vector<Index> zero_rows(const Grid& grid) {
  const Matrix values = grid.read();
  std::vector<Index> rows = numbers_from<Index>(0, values.rows());
  std::erase_if(rows, [&](Index row) { return !values.row(row).isZero(0); });
  if (std::ssize(rows) == values.rows()) rows.erase(rows.begin());  // one stays, to show that it is 0
  return rows;
}

std::vector<Index> zero_columns(const Grid& grid) { return zero_rows(Grid(Matrix(grid.read().transpose()))); }

Rect NumberTable::at(Index row, Index col) const {
  const auto start = [&](const std::vector<Index>& folded, Index index, float size) {
    const auto before = std::ranges::count_if(folded, [&](Index other) { return other < index; });
    return (index - before) * size + before * folds.sliver;
  };
  return Rect::between(start(folds.cols, col, cell.x), start(folds.rows, row, cell.y),
                       start(folds.cols, col + 1, cell.x), start(folds.rows, row + 1, cell.y))
      .moved(corner.x, corner.y);
}

Rect NumberTable::cells() const {
  const Rect after = at(view.grid.rows(), view.grid.cols());
  return Rect::between(corner.x, corner.y, after.x, after.y);
}

void NumberTable::fit_width(float room) {
  const auto folded = std::ssize(folds.cols);
  cell.x = std::min(cell.x, std::floor((room - folded * folds.sliver) / (view.grid.cols() - folded)));
}

void draw_table(Stage& stage, const NumberTable& table) {
  Canvas& canvas = stage.canvas;
  const TensorView& view = table.view;
  const Rect cells = table.cells();
  if (view.color.a > 0) canvas.box(table.id() + "/frame", cells.inset(-1), {{}, view.color, kCorner, 1.5F});
  if (table.strong_row)
    canvas.box(table.id() + "/token", table.row(*table.strong_row), {{}, stage.theme.ink, kCorner, 1.5F});
  Passage passage{
      .role = Role::table, .id = table.id(), .text = table.title.empty() ? view.title : table.title, .rows = {{""}}};
  for (Index col = 0; col < view.grid.cols(); ++col) passage.rows[0].push_back(name_along(stage, view.cols, col));
  for (Index row = 0; row < view.grid.rows(); ++row) {
    passage.rows.push_back({name_along(stage, view.rows, row)});
    for (Index col = 0; col < view.grid.cols(); ++col)
      passage.rows.back().push_back(draw_table_cell(stage, table, row, col));
  }
  draw_table_names(stage, table);
  if (!view.term.empty() && stage.pointing.term == view.term)
    canvas.box(table.id() + "/lit", cells.inset(-2), {stage.theme.accent.faded(0.1F), stage.theme.accent, 2, 2.5F});
  canvas.describe(std::move(passage));
  if (view.ref) canvas.figure(figure_of(stage, view, cells));
}

TensorView numbers_view(const Stage& stage, std::string id, Matrix values, std::vector<std::string> rows,
                        std::vector<std::string> cols) {
  return {.id = std::move(id),
          .rows = Axis{.labels = std::move(rows)},
          .cols = Axis{.labels = std::move(cols)},
          .grid = Grid(std::move(values)),
          .scale = signed_scale(stage.theme, 1)};
}

TensorView row_of(TensorView view, const Run& run, Index row) {
  view.grid = view.grid.part({row, 0, 1, view.grid.cols()});
  view.first_row += row;
  view.rows = {.name = view.rows.name, .labels = {run.tokens[row].label}};
  return view;
}

void draw_falling(Stage& stage, const std::string& id, const Rect& from, const Rect& to, float value, float t) {
  if (value == 0 || t <= 0 || t >= 1) return;
  const auto underway = stage.canvas.faded(while_underway(t));
  draw_pill(stage, id, mix(from.centre(), to.centre(), ease(t)), signed_number(value),
            value < 0 ? stage.theme.negative : stage.theme.positive, kNoteText);
}

Menu weight_menu(const Words& say, const WeightCell& weight, float now) {
  const auto set = [weight](float value) -> Action {
    return [=](AppState& state) { set_weight(state, weight, value); };
  };
  Menu menu{{{say("labels.set_weight")}}};
  for (const float value : {-4.0F, -2.0F, -1.0F, 0.0F, 1.0F, 2.0F, 4.0F})
    menu.add({signed_number(value), "", set(value), value == now, true});
  menu.add({say("labels.built"), "", [weight](AppState& state) { restore_weight(state, weight); }});
  menu.prompt = say("labels.any_other_number");
  menu.on_submit = [set](const std::string& typed) -> Action {
    if (const std::optional<float> value = parse_typed_number(typed)) return set(*value);
    return [](AppState& state) { state.complain("labels.not_number_type"); };
  };
  return menu;
}

}  // namespace llmx
