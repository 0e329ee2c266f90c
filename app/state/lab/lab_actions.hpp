#pragma once

#include "app/state/actions.hpp"
#include "core/lab/experiment.hpp"

namespace llmx::lab_actions {

void open_page(AppState& state, const std::string& page);
/// Between the Lab and the lesson.
void toggle(AppState& state);

/// The experiment that the Lab's settings describe.
lab::ExperimentSpec spec_of(const AppState& state, const Results& results, const std::string& kind);
/// Leaves it only the spans, the knockout and the noise that it uses, and gives it the usual ones where it has none.
void settle_places(lab::ExperimentSpec& spec, bool blocks_attention);
void start(AppState& state, const lab::ExperimentSpec& spec);
/// On its own page, with its settings and prompts.
void show(AppState& state, const lab::ResultPtr& result);
/// Starts a sweep that a question about the shown one leads to, and keeps the way back.
void follow_up(AppState& state, const lab::ExperimentSpec& spec);
void go_back(AppState& state);
/// The same scores with other edges. The circuit is then measured again.
Action change_circuit(const lab::ResultPtr& result, int edges, const std::vector<Site>& left_out);
/// Asks for one of the result's rows as an edit of the text on screen, or of its first prompt.
Action watch(const lab::ResultPtr& result, const lab::ResultRow& row);
/// Shows that edit in the lesson, where it acts.
void open_edit(AppState& state, const WatchRequest& request, const lab::WatchedEdit& edit);
/// Whether the run's heads are those of the model on screen.
bool is_about(const lab::ModelIdentity& identity, const Model& model);
inline bool is_about(const lab::ExperimentResult& result, const Model& model) {
  return is_about(result.identity, model);
}
/// The entry of the words that says why the two cannot be set side by side; empty if they can.
std::string why_not_comparable(const lab::ExperimentResult& result, const lab::ExperimentResult& other);
/// Likewise, why one's map cannot be subtracted from the other's.
std::string why_not_subtractable(const lab::ExperimentResult& result, const lab::ExperimentResult& other);
void open_model_of(AppState& state, const lab::ModelIdentity& identity);

void toggle_in_group(AppState& state, const HeadId& head);

/// The row whose prompt is the text on screen.
std::optional<std::size_t> row_on_screen(const AppState& state, const lab::PromptSet& prompts);
/// Makes one of them the text on screen, unless one is already.
void read_a_prompt(AppState& state, const lab::PromptSet& prompts);
void use_prompts(AppState& state, const lab::PromptsPtr& prompts);
Action set_join(const lab::PromptsPtr& prompts, lab::Join join);
/// Makes it the set that was typed last, and asks for its draft to be written.
void keep_typed(AppState& state, const TypedPrompts& typed);
/// Does `leave`, which closes the window. If that would lose typed prompts, it asks first.
void leave_prompts_safely(AppState& state, const std::function<void(AppState&)>& leave);
FileRequest request_to_read(const lab::PromptFile& file);
/// Reads the set's file again, with other options.
Action reread(const lab::PromptFile& file, const std::function<void(lab::PromptOptions&)>& change);

/// Prompt, answer, wrong, corrupted, group and position, with ids or whole sentences in their place where the set has
/// those.
std::vector<std::string> columns_to_edit(const lab::PromptSet& prompts);
/// Edits a copy of `prompts`, which then becomes the scene's, and is kept as a draft.
Action edit_prompts(const lab::PromptsPtr& prompts, std::function<void(Table&)> change);
/// Of the text field that edits a cell.
std::string cell_id(std::size_t row, const std::string& column);
/// At the end, with the keyboard in its first cell. Nothing for a set that is full.
Action add_row(const lab::PromptsPtr& prompts);
/// Text with a header replaces the prompts; cells without one are added, in the order of columns_to_edit().
Action paste_prompts(const lab::PromptsPtr& prompts, std::string text);

Action mark_tokens(const lab::PromptsPtr& prompts, std::size_t row, const std::string& column, const std::string& cell);

/// On a page that shows what is found in it.
void read_corpus(AppState& state, const lab::Corpus& corpus);
void show_scan(AppState& state, const lab::ScanPtr& scan);

/// Opens the export dialog, with that figure chosen.
Action export_figure(const std::string& id);
// Each asks where to write.
Action save_text(const std::string& name, const std::string& extension,
                 std::function<std::string(const Compute&)> make);
Action save_prompts(const lab::PromptsPtr& prompts);
Action save_results(const lab::ResultPtr& result, const std::string& extension);
Action save_per_prompt(const lab::ResultPtr& result);
Action save_weights(const std::shared_ptr<const lab::WeightsReport>& weights, const std::string& extension);
Action save_model(const ModelPtr& model, const Interventions& interventions, const std::string& name);

}  // namespace llmx::lab_actions
