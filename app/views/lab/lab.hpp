#pragma once

#include "app/views/lab/titles.hpp"
#include "app/views/parts/stage.hpp"
#include "app/widgets/widgets.hpp"

namespace llmx {

/// All of the Lab below the input bar.
void draw_lab(Canvas& canvas, const Context& context, Rect area);
/// The middle of the current page, which is also what a room or a slide gets.
void draw_lab_picture(Stage& stage);

std::string lab_page_title(const Context& context);
void draw_lab_settings(Canvas& canvas, const Context& context, Rect area);
/// The chosen head. `result` gives its effect on each prompt, and may be null.
void draw_head_detail(Canvas& canvas, const Context& context, const lab::ResultPtr& result, Rect area);
/// Its attention on the text. With `prompts`, it says whether that is one of them.
void draw_head_pattern(Canvas& canvas, const Context& context, const lab::PromptsPtr& prompts, Rect area);
/// Its ranks, singular values and composition.
void draw_weights_detail(Canvas& canvas, const Context& context, Rect area);
/// The sweeps that follow from a site, and the way to the lesson. They are cut off the bottom of `area`.
void take_questions(Stage& stage, Rect& area, const Site& site, const lab::ResultPtr& result,
                    const lab::ResultRow* row);

// The pages' pictures.
void draw_prompt_table(Stage& stage);
void draw_sweep(Stage& stage);
void draw_replies(Stage& stage);
void draw_group(Stage& stage);
void draw_circuit(Stage& stage);
/// The run of the page's kind, by its shape: a curve, a share, or a map of its sites.
void draw_result(Stage& stage);
void draw_edited_models(Stage& stage);
void draw_runs(Stage& stage);

/// Whether the page lays that figure out afresh when it stands alone, so that it can take any width.
bool can_stand_alone(const std::string& page, const std::string& figure);

/// A score's or a circuit's three values, as bars.
void draw_faithfulness(Stage& stage, Rect area, const lab::ResultPtr& result);
void draw_curves(Stage& stage, Rect area, const lab::ResultPtr& result);
Button watch_button(const Context& context, const lab::ResultPtr& result, const lab::ResultRow* row);

/// In the middle of a stage that has nothing to show.
void draw_advice(Stage& stage, const std::string& markup);
std::string run_caption(const Context& context, const lab::ExperimentResult& result);
/// What a run is, and its export menu, cut off the top of the stage. Sets the caption. False, with advice, if there is
/// no run.
bool draw_run_heading(Stage& stage, const lab::ResultPtr& result);

/// The prompt on screen as tokens, to select a span in. It is cut off the top of `area`.
void take_marking_strip(Stage& stage, Rect& area);
/// A menu of the file's columns, under the heading of ours.
Menu column_menu(const Words& say, const lab::PromptSet& prompts, const std::string& column);
/// The second line of a row on the Prompts page, lined up with the `cells` of its first. With no row, the names of its
/// columns.
void draw_checked_row(Canvas& canvas, const Context& context, const std::string& id, Rect area,
                      std::span<const Rect> cells, const lab::CheckedRow* row);

}  // namespace llmx
