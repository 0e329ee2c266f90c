#include "app/state/events.hpp"

#include "app/state/actions.hpp"
#include "app/state/chat.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/state/tuning.hpp"

namespace llmx {
namespace {

struct EventHandler {
  const Results& results;
  AppState& state;

  void operator()(const ModelOpened& event) const {
    const Inputs before = state.scene.inputs;
    actions::change_model(state, event.source, event.kind == lab::ModelKind::sandbox);
    if (!event.revision.empty()) actions::change_revision(state, event.revision);
    if (event.can_chat && event.source != before.model.source)
      chat::begin(state, before.input.chat.value_or(Conversation()));
    const lab::PromptsPtr& prompts = state.scene.inputs.prompts;
    const lab::ShippedSet* set = prompts ? lab::find_shipped_set(prompts->name) : nullptr;
    if (set != nullptr && set->reader != event.kind) actions::replace_prompts(state, nullptr);
  }

  void operator()(const ModelHasNotes& event) const { state.window.notice = {.text = joined(event.notes, " ")}; }

  void operator()(const OpeningFailed& event) const {
    actions::give_up_opening(state, results);
    state.show_error(event.error);
  }

  /// The sizes go back to those of the model that is still on screen.
  void operator()(const TrainingFailed& event) const {
    ModelChoice& choice = state.scene.inputs.model;
    choice.training = Training::withheld;
    const ModelPtr& shown = results.model.model;
    if (shown && shown->sandbox && shown->sandbox->recipe != choice.recipe)
      actions::adopt_recipe(state, shown->sandbox->recipe);
    state.show_error(event.error);
  }

  void operator()(const TrainingStopped& event) const {
    state.scene.inputs.model.recipe.until = event.step;
    state.scene.inputs.model.training = Training::requested;
  }

  void operator()(const DemonstrationFound& event) const { actions::demonstrate(state, event.role, event.skill); }

  void operator()(const DecidingHeadsFound& event) const {
    state.scene.group_input = std::exchange(state.scene.inputs.input, event.input);
    actions::select(state, event.head_to_show);
  }

  void operator()(const ActiveHeadFound& event) const {
    actions::select(state, event.head.value_or(state.scene.inputs.chosen()));
  }

  void operator()(const SweepChecked& event) const {
    state.work.wants_sweep = false;
    if (state.scene.shows_lab() && state.scene.lab.page == "sweep" && results.run && !results.run->config().predicts())
      return lab_actions::open_page(state, "heads");  // which needs only attention
    if (!event.can_run) return;
    // Nobody has asked for it, so the user's text stays.
    const Inputs own = state.scene.inputs;
    lab_actions::start(state, lab_actions::spec_of(state, results, "sweep"));
    state.scene.inputs = own;
  }

  void operator()(const ExperimentAdvanced& event) const {
    state.scene.lab.shown[event.result->spec.name()] = event.result;
  }

  void operator()(const ExperimentEnded& event) const {
    state.show_error(event.error);
    state.work.experiment = nullptr;
  }

  void operator()(const SteeringFound& event) const { tuning::take_steering(state, event.steering); }
  void operator()(const FitAdvanced& event) const { tuning::take_step(state, event.fit); }

  void operator()(const EditReady& event) const {
    const std::optional<WatchRequest> request = std::exchange(state.work.watching, std::nullopt);
    if (!event.error.empty()) return state.show_error(event.error);
    if (request) lab_actions::open_edit(state, *request, event.edit);
  }
};

}  // namespace

void apply_event(const Event& event, const Results& results, AppState& state) {
  std::visit(EventHandler{results, state}, event);
}

}  // namespace llmx
