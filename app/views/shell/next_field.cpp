#include "app/state/lab/lab_actions.hpp"
#include "app/state/presenting.hpp"
#include "app/views/shell/screen.hpp"

namespace llmx {
namespace {

Action type_in(const std::string& id, const Action& scroll = {}) {
  return [=](AppState& state) {
    if (scroll) scroll.edit(state);
    state.window.editing = id;
    state.window.caret.reset();
  };
}

/// Moves the table by a row, if the one beside `box` would not be wholly in view.
Action scroll_to_neighbour(const Drawing& drawing, const Rect& box, int direction) {
  const auto table = std::ranges::find(drawing.controls, "prompts/table", &Control::id);
  if (table == drawing.controls.end()) return {};
  const float reach = 3.5F * box.h;  // a row's cells and the line under them, with some to spare
  const float beyond = direction > 0 ? box.bottom() + reach - table->rect.bottom() : table->rect.y - (box.y - reach);
  return beyond > 0 ? table->on_wheel({box.centre(), {}, -beyond * direction / kWheelStep}) : Action();
}

/// Those that the table has room for, from left to right, as the row with the keyboard shows them.
std::vector<std::string> columns_on_screen(const lab::PromptSet& prompts, const Drawing& drawing, const TextBox& box,
                                           std::size_t row) {
  std::map<float, std::string> by_place;
  for (const auto& names : {prompts.table.columns, lab_actions::columns_to_edit(prompts)}) {
    for (const std::string& column : names) {
      const std::string id = lab_actions::cell_id(row, column);
      const auto cell = std::ranges::find(drawing.controls, id, &Control::id);
      if (id == box.id || cell != drawing.controls.end()) by_place[id == box.id ? box.rect.x : cell->rect.x] = column;
    }
  }
  return mapped(by_place, &decltype(by_place)::value_type::second);
}

/// After the last cell comes a new row.
Action next_cell(const lab::PromptsPtr& prompts, const Drawing& drawing, const TextBox& box, int direction) {
  for (std::size_t row = 0; row < prompts->table.rows.size(); ++row) {
    if (!box.id.starts_with(lab_actions::cell_id(row, ""))) continue;
    const std::vector<std::string> columns = columns_on_screen(*prompts, drawing, box, row);
    const auto id_of = [&](const std::string& column) { return lab_actions::cell_id(row, column); };
    const Index next = std::ranges::find(columns, box.id, id_of) - columns.begin() + direction;
    if (next >= 0 && next < std::ssize(columns)) return type_in(id_of(columns[next]));
    if (next < 0 && row == 0) return {};
    if (next > 0 && row + 1 == prompts->table.rows.size()) return lab_actions::add_row(prompts);
    return type_in(next < 0 ? lab_actions::cell_id(row - 1, columns.back()) : lab_actions::cell_id(row + 1, columns[0]),
                   scroll_to_neighbour(drawing, box.rect, direction));
  }
  return {};
}

Action next_deck_field(const Slide& slide, const std::string& id, int direction) {
  const std::array<std::string, 4> ids = {"deck/name", "deck/title", slide.plain ? "deck/text" : "deck/notes",
                                          slide.plain ? "deck/notes" : "deck/caption"};
  const Index next = std::ranges::find(ids, id) - ids.begin() + direction;
  return contains(ids, id) && next >= 0 && next < std::ssize(ids) ? type_in(ids.at(next)) : Action();
}

}  // namespace

Action next_field(const AppState& state, const Results& results, const Drawing& drawing, int direction) {
  if (!drawing.text_box) return {};
  const TextBox& box = *drawing.text_box;
  if (box.id.starts_with("prompts/"))
    return next_cell(state.scene.inputs.prompts ? state.scene.inputs.prompts : results.prompts, drawing, box,
                     direction);
  const Slide* slide = presenting::current_slide(state);
  return slide != nullptr ? next_deck_field(*slide, box.id, direction) : Action();
}

}  // namespace llmx
