#include "app/state/undo_history.hpp"

#include "app/state/guide.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/state/presenting.hpp"

namespace llmx {
namespace {

constexpr std::size_t kUndoLimit = 200;

bool is_other_model(const ModelChoice& a, const ModelChoice& b) { return a.source != b.source || a.recipe != b.recipe; }

/// Choosing another head, layer or token is not worth an undo step.
bool changes_numbers(const Inputs& a, const Inputs& b) {
  return is_other_model(a.model, b.model) || a.model.edits != b.model.edits || a.input.text != b.input.text ||
         a.input.ids != b.input.ids || a.input.bos != b.input.bos || a.input.decoder_ids != b.input.decoder_ids ||
         a.interventions != b.interventions || a.prompts != b.prompts;
}

/// What the user has outside the guided path.
std::optional<Inputs> own_inputs_of(const Document& document) {
  return document.stop ? document.before_path : document.inputs;
}

}  // namespace

bool UndoHistory::note(const Document& before, const AppState& state) {
  const Document now = Document::of(state);
  const bool has_other_numbers = changes_numbers(before.inputs, now.inputs);
  if (before.stop == now.stop) {
    if (!has_other_numbers && before.deck == now.deck) return false;
    remember(before);
    return true;
  }
  // Walking along the path is no step. What that takes away is: the user's own inputs, or their changes to a stop.
  const std::optional<Inputs> own = own_inputs_of(before), kept = own_inputs_of(now);
  const bool loses_own = own && (!kept || changes_numbers(*own, *kept));
  const bool loses_changes = before.stop && has_other_numbers && can_undo() && undo_.back().stop == before.stop &&
                             changes_numbers(before.inputs, state.lesson->stops().at(before.stop->index).inputs);
  const bool needs_before = loses_changes || (before.deck != now.deck && !loses_own);
  if (loses_own) {
    Document off_path = before;
    off_path.inputs = *own;
    off_path.stop.reset();
    off_path.before_path.reset();
    remember(std::move(off_path));
  }
  if (needs_before) remember(before);
  return loses_own || needs_before;
}

void UndoHistory::remember(Document before) {
  if (undo_.size() == kUndoLimit) undo_.erase(undo_.begin());
  undo_.push_back(std::move(before));
  Training& training = undo_.back().inputs.model.training;
  if (training == Training::previewing) training = Training::automatic;
  redo_.clear();
}

void UndoHistory::restore(std::vector<Document>& from, std::vector<Document>& to, AppState& state) {
  if (from.empty()) return;
  const Document& left = to.emplace_back(Document::of(state));
  Document wanted = std::move(from.back());
  from.pop_back();

  if (!wanted.stop) guide::leave(state);
  if (wanted.stop && wanted.stop != left.stop) guide::go_to(state, wanted.stop->index);
  if (wanted.inputs.model != left.inputs.model) state.scene.answers.clear();
  if (is_other_model(wanted.inputs.model, left.inputs.model)) {
    wanted.lab.page = state.scene.lab.page;
    state.scene.lab = std::move(wanted.lab);
    state.work.experiment = nullptr;
  }
  state.scene.inputs = wanted.inputs;
  state.guide.own_inputs = wanted.before_path;
  if (wanted.stop && state.lesson->page(state.scene).is_filled_in()) state.guide.filled = wanted.inputs.model.edits;
  state.window.own_weights = wanted.own_weights;
  if (wanted.typed_prompts != left.typed_prompts) lab_actions::keep_typed(state, wanted.typed_prompts);
  if (!state.deck.is_published) {
    presenting::replace_deck(state, wanted.deck);
    if (left.deck != wanted.deck && !wanted.stop) presenting::cover_with_slide(state);
  }
  state.playback.gain_transition.reset();
  state.window.notice.reset();
  state.work.opening.reset();
  state.playback.writing.reset();
}

}  // namespace llmx
