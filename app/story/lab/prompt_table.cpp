#include <fmt/format.h>
#include "app/story/lab/lab.hpp"
#include "app/story/parts/forms.hpp"

namespace llmx {
namespace {

constexpr float kRowHeight = 31;

/// The number, a cell for each of lab::kPromptColumns, and the button that removes the row.
std::array<Rect, 8> cells_of(Rect row) {
  const Rect number = row.take_left(44);
  const Rect remove = row.take_right(26, 2);
  const float small = std::min(90.0F, row.w * 0.085F);
  const float wide = (row.w - 4 * small - 20) / 2;
  return {number,
          row.take_left(wide, 4),
          row.take_left(small, 4),
          row.take_left(small, 4),
          row.take_left(wide, 4),
          row.take_left(small, 4),
          row,
          remove};
}

void draw_row(Canvas& canvas, const Context& context, std::size_t row, const Rect& rect) {
  const lab::PromptsPtr& prompts = context.results.prompts;
  const std::string id = fmt::format("prompts/{}", row);
  const auto cells = cells_of(rect.inset(0, 2));
  const lab::Problem* problem = nullptr;
  if (const auto& problems = context.results.problems) {
    const auto found = std::ranges::lower_bound(*problems, row, {}, &lab::Problem::row);
    if (found != problems->end() && found->row == row) problem = &*found;
  }
  if (problem != nullptr) canvas.box(id + "/fault", rect, {canvas.theme.error_wash, canvas.theme.error, 6});
  canvas.text(id + "/number", {cells[0].right() - 6, rect.mid_y()},
              std::to_string(row + 1) + (problem != nullptr ? " !" : ""),
              {kSmallText, problem != nullptr ? canvas.theme.error : canvas.theme.muted, Align::right});
  const std::string prompt = prompts->table.cell(row, "prompt");
  add_click(
      canvas, id + "/number", cells[0],
      [prompt](Scene& scene) { actions::set_text(scene, prompt, TextOrigin::listed); },
      problem != nullptr ? literal(problem->text) : "Read this prompt");
  for (std::size_t at = 0; at < lab::kPromptColumns.size(); ++at) {
    const std::string column = lab::kPromptColumns.at(at);
    const auto set = [prompts, row, column](Scene& scene, const std::string& text) {
      lab_actions::edit_prompts(prompts, [&](Table& table) { table.set(row, column, text); }).edit(scene);
    };
    draw_field(canvas, context.scene, fmt::format("{}/{}", id, column), cells.at(at + 1),
               {prompts->table.cell(row, column), "", set});
  }
  const auto remove = lab_actions::edit_prompts(
      prompts, [row](Table& table) { table.rows.erase(table.rows.begin() + static_cast<Index>(row)); });
  draw_button(canvas, id + "/remove", cells[7], {"", Icon::close, remove, {}, "Remove this row", Button::Look::plain});
}

}  // namespace

void draw_prompt_table(Stage& stage) {
  const Results& results = stage.results;
  const std::size_t rows = results.prompts->table.rows.size();
  Rect area = stage.area;
  area.take_right(12);
  const auto headings = cells_of(area.take_top(22, 2));
  for (std::size_t at = 0; at < lab::kPromptColumns.size(); ++at) {
    stage.canvas.text(fmt::format("lab/column{}", at), headings.at(at + 1).left_middle() + Vec2{2, 0},
                      lab::kPromptColumns.at(at), {13, {}, Align::left, true});
  }
  draw_scrolled(
      stage.canvas, "prompts/table", area, stage.scene.lab.scroll,
      [](Scene& scene, float to) { scene.lab.scroll = to; },
      [&](Canvas& page, const Rect& room) {
        const auto first = static_cast<std::size_t>(std::max(0.0F, (area.y - room.y) / kRowHeight));
        for (std::size_t row = first; row < rows && room.y + kRowHeight * row < area.bottom(); ++row)
          draw_row(page, stage, row, {room.x, room.y + kRowHeight * row, room.w, kRowHeight});
        return kRowHeight * rows;
      });

  stage.caption = fmt::format("{}: {}.", prompts_title(*results.prompts), counted(static_cast<Index>(rows), "prompt"));
  if (!results.prompts_error.empty()) stage.caption = literal(excerpt(results.prompts_error, 240));
  if (results.problems && !results.problems->empty()) {
    const lab::Problem& first = results.problems->front();
    stage.caption = fmt::format("*{} of {} rows cannot be used* as the sweep is set. Row {}: {}",
                                results.problems->size(), rows, first.row + 1, literal(excerpt(first.text, 160)));
  }
}

}  // namespace llmx
