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
      stage.canvas.box(id + "/edited", rect.inset(1.5F), {{}, stage.theme.change, 0, 3});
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
  const std::string id = fmt::format("{}/cell{}.{}", view.id, row, col);
  const Rect rect = table.row(row).column(col, view.grid.cols());
  if (view.causal && col > row) {
    stage.canvas.box(id + "/fill", rect, {stage.theme.masked, stage.theme.panel});
    return stage.say("worked.masked");
  }
  const float value = view.gain * view.grid.at(row, col);
  const Color fill = fill_of(stage, table, value);
  stage.canvas.box(id + "/fill", rect, {fill, stage.theme.border});

  TextStyle style{table.cell.x >= 46 && table.cell.y >= 24 ? 15 : kPictureText, stage.theme.text_on(fill),
                  Align::centre};
  std::string text = table.is_attention ? fmt::format("{:.0f}%", 100 * value) : signed_number(value);
  if (stage.canvas.width(text, style) > rect.w - 3) text = brief_number(value, 1);
  if (text == "0" || text == "0%") style.color = stage.theme.disabled;
  style.max_width = rect.w - 1;
  stage.canvas.text(id, rect.centre(), text, shortenable(style));
  add_table_control(stage, table, id, rect, row, col);
  const std::vector<CellRef>& inspected = stage.scene.view.inspected;
  if (view.ref && !inspected.empty() && inspected.back() == view.cell(row, col))
    stage.canvas.box(id + "/inspected", rect.inset(1), {{}, stage.theme.accent, 0, 2.5F});
  return text;
}

}  // namespace

void draw_table(Stage& stage, const NumberTable& table) {
  Canvas& canvas = stage.canvas;
  const TensorView& view = table.view;
  const Rect cells = table.cells();
  Passage passage{
      .role = Role::table, .id = view.id, .text = table.title.empty() ? view.title : table.title, .rows = {{""}}};
  for (Index col = 0; col < view.grid.cols(); ++col) passage.rows[0].push_back(name_along(stage, view.cols, col));
  for (Index row = 0; row < view.grid.rows(); ++row) {
    const std::string name = name_along(stage, view.rows, row);
    passage.rows.push_back({name});
    for (Index col = 0; col < view.grid.cols(); ++col)
      passage.rows.back().push_back(draw_table_cell(stage, table, row, col));
    if (!table.names_rows) continue;
    const bool is_strong = row == table.strong_row;
    const Color ink = name == kSpareColumn ? stage.theme.disabled
                                           : (table.strong_row && !is_strong ? stage.theme.muted : stage.theme.ink);
    canvas.text(fmt::format("{}/row{}", view.id, row), {cells.x - 6, table.row(row).mid_y()}, name,
                {table.cell.y >= 22 ? 14 : kPictureText, ink, Align::right, is_strong});
  }
  for (Index col = 0; table.names_columns && col < view.grid.cols(); ++col) {
    const std::string name = name_along(stage, view.cols, col);
    canvas.text(fmt::format("{}/column{}", view.id, col), {cells.column(col, view.grid.cols()).mid_x(), cells.y - 11},
                name,
                within(table.cell.x,
                       {kPictureText, name == kSpareColumn ? stage.theme.disabled : stage.theme.ink, Align::centre}));
  }
  canvas.box(view.id + "/frame", cells,
             {{}, view.color.a > 0 ? view.color : stage.theme.frame, 0, view.color.a > 0 ? 2.0F : 1.0F});
  if (table.strong_row) canvas.box(view.id + "/token", table.row(*table.strong_row), {{}, stage.theme.ink, 0, 1.5F});
  if (!table.title.empty())
    canvas.text(view.id + "/title", {cells.x, cells.y - (table.names_columns ? 34.0F : 13.0F)}, table.title, {15});
  if (!view.term.empty() && stage.pointing.term == view.term)
    canvas.box(view.id + "/lit", cells.inset(-2), {stage.theme.accent.faded(0.1F), stage.theme.accent, 2, 2.5F});
  canvas.describe(std::move(passage));
  if (view.ref) canvas.figure(figure_of(stage, view, cells));
}

TensorView numbers_view(const Stage& stage, std::string id, Matrix values, std::vector<std::string> rows,
                        std::vector<std::string> cols) {
  return {.id = std::move(id),
          .rows = {.labels = std::move(rows)},
          .cols = {.labels = std::move(cols)},
          .grid = Grid(std::move(values)),
          .scale = signed_scale(stage.theme, 1)};
}

TensorView row_of(TensorView view, const Run& run, Index row) {
  view.grid = view.grid.part({row, 0, 1, view.grid.cols()});
  view.first_row += row;
  view.rows = {.name = view.rows.name, .labels = {run.tokens[row].label}};
  return view;
}

float token_row_height(const Stage& stage, float room, float most) {
  return std::min(most, std::floor(room / stage.run().length()));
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
