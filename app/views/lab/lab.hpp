#pragma once

#include "app/state/lab/lab_actions.hpp"
#include "app/views/lab/titles.hpp"
#include "app/views/parts/stage.hpp"
#include "app/widgets/widgets.hpp"

namespace llmx {

/// All of the Lab below the input bar.
void draw_lab(Canvas& canvas, const Context& context, Rect area);
/// The middle of the current page, which is also what a room or a slide gets.
void draw_lab_picture(Stage& stage);

void draw_lab_settings(Canvas& canvas, const Context& context, Rect area);
/// The chosen head. `record` gives its effect on each prompt, and may be null.
void draw_head_detail(Canvas& canvas, const Context& context, const lab::ResultPtr& record, Rect area);

// The pages' pictures.
void draw_prompt_table(Stage& stage);
void draw_sweep(Stage& stage);
void draw_head_measures(Stage& stage);
void draw_dose(Stage& stage);
void draw_pruning(Stage& stage);
void draw_edited_models(Stage& stage);
void draw_runs(Stage& stage);

/// A layer × head map. NaN is a head that is not measured.
struct HeadMap {
  std::string title;
  HeadGrid grid;
  Matrix values = Matrix::Constant(grid.layers, grid.heads, NAN);
  bool from_zero = false;
  std::vector<HeadId> marked = {};
  std::function<Action(const HeadId&)> on_click = {};
  std::function<std::string(const HeadId&)> tooltip = {};
  /// Those that were muted throughout, and so could have no effect.
  std::vector<HeadId> muted = {};
  std::string conditions = {};  // under the title

  float& operator[](const HeadId& head) { return values(grid.layer_of(head), head.index); }
  float operator[](const HeadId& head) const { return values(grid.layer_of(head), head.index); }
};
void draw_map(Stage& stage, Rect area, const HeadMap& map);
/// The run's effects, with tooltips, and with clicks if it is about the model on screen.
HeadMap map_of(const Context& context, const lab::ResultPtr& record);

/// What a run is, and its export menu, cut off the top of the stage. Sets the caption. False, with advice, if there is
/// no run.
bool draw_run_heading(Stage& stage, const lab::ResultPtr& record);

/// Null for a head that is not measured yet.
const lab::ResultRow* line_of(const lab::ExperimentResult& record, const HeadId& head);

/// A menu of the file's columns, under the heading of ours.
Menu column_menu(const lab::PromptSet& prompts, const std::string& column);
/// The second line of a row on the Prompts page, lined up with the `cells` of its first. With no row, the names of its
/// columns.
void draw_checked_row(Canvas& canvas, const Context& context, const std::string& id, Rect area,
                      std::span<const Rect> cells, const lab::CheckedRow* row);

}  // namespace llmx
