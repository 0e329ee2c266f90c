#include "app/state/guide.hpp"

#include "app/state/actions.hpp"

namespace llmx::guide {

const Page* current_stop(const AppState& state) {
  return state.scene.stop() ? &state.lesson->stops().at(state.scene.stop()->index) : nullptr;
}

void go_to(AppState& state, int stop) {
  const std::vector<Page>& stops = state.lesson->stops();
  stop = std::clamp(stop, 0, static_cast<int>(stops.size()) - 1);
  const bool was_on_path = state.scene.stop() != nullptr;
  navigate(state, StopId{stop, stops[stop].id});
  if (!was_on_path) state.guide.own_inputs = state.scene.inputs;
  state.scene = {stops[stop].inputs, state.scene.screen, state.lesson->end_of(stops[stop].step, 0), stops[stop].view,
                 state.scene.lab};
  state.playback = {};
  if (!state.settings.reduced_motion) state.playback.stop_time = 0;
  state.guide.stop = stop;
  state.guide.furthest = std::max(state.guide.furthest, stop);
  state.guide.answer.reset();
  state.window.notice.reset();
  state.window.hint = FirstRunHint::none;
  state.work.opening.reset();
  state.work.wants_active_head = false;
}

void resume(AppState& state) { go_to(state, state.guide.stop); }

void next(AppState& state) {
  if (state.scene.stop() && state.scene.stop()->index + 1 < std::ssize(state.lesson->stops()))
    go_to(state, state.scene.stop()->index + 1);
}

void previous(AppState& state) {
  if (state.scene.stop() && state.scene.stop()->index > 0) go_to(state, state.scene.stop()->index - 1);
}

void leave(AppState& state) {
  if (state.scene.stop()) navigate(state, Place::steps);
}

void explore(AppState& state) {
  const Page* stop = current_stop(state);
  if (stop == nullptr) return;
  const Inputs own = state.guide.own_inputs.value_or(Inputs());
  Inputs explored = state.scene.inputs;
  explored.prompts = own.prompts;
  if (explored.model.is_worked() && explored.model.edits.empty()) explored.model.edits = state.window.own_weights;
  state.guide.own_inputs = explored;
  actions::open_step(state, stop->step);
  if (own.interventions != Interventions() || (!own.model.edits.empty() && own.model.edits != explored.model.edits))
    state.notify("messages.stop_model_taken").offers_undo = true;
}

void answer(AppState& state, float given) {
  const Page* stop = current_stop(state);
  if (stop == nullptr || !stop->question) return;
  state.guide.answer = given;
  if (!stop->question->show) return;
  state.scene.inputs = stop->inputs;  // the question is about the stop as it was written
  stop->question->show({}, nullptr, state);
}

void advance(AppState& state, float seconds) {
  constexpr float kSecondsToComeIn = 1.2F;
  std::optional<float>& time = state.playback.stop_time;
  if (!time) return;
  *time += seconds / kSecondsToComeIn;
  if (*time >= 1) time.reset();
}

}  // namespace llmx::guide
