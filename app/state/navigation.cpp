#include "app/state/navigation.hpp"

namespace llmx {
namespace {

/// A screen covers those that are lower, and takes the place of the others.
int height_of(const Screen& screen) {
  if (screen == Screen(Place::slide)) return 2;
  return screen == Screen(Place::lab) || std::holds_alternative<Compare>(screen) ? 1 : 0;
}

}  // namespace

void navigate(AppState& state, const Screen& to) {
  Scene& scene = state.scene;
  if (scene.stop() && !std::holds_alternative<StopId>(to)) {
    if (const auto own = std::exchange(state.guide.own_inputs, std::nullopt)) scene.inputs = *own;
    scene.view = {.code = scene.view.code};
    scene.screen = Place::steps;
  }
  state.window.covered.push_back(std::exchange(scene.screen, to));
  std::erase_if(state.window.covered, [&](const Screen& each) { return height_of(each) >= height_of(to); });
  if (!scene.shows_lesson()) end_tryout(state);
  state.playback = {.writing = state.playback.writing, .gain_transition = state.playback.gain_transition};
}

Screen screen_under(const AppState& state) {
  return state.window.covered.empty() ? Place::steps : state.window.covered.back();
}

const MapView* open_map(const AppState& state) {
  return std::get_if<MapView>(state.window.covered.empty() ? &state.scene.screen : state.window.covered.data());
}

void begin_tryout(AppState& state, const std::function<void(AppState&)>& set_up) {
  end_tryout(state);
  Tryout tryout{.before = state.scene.inputs, .sampling = state.scene.view.sampling};
  set_up(state);
  tryout.after = state.scene.inputs;
  state.window.tryout = tryout;
}

Inputs without_tryout(const AppState& state) {
  Inputs inputs = state.scene.inputs;
  if (!state.window.tryout || state.window.tryout->after.model != inputs.model) return inputs;
  const Inputs& before = state.window.tryout->before;
  const Inputs& after = state.window.tryout->after;
  if (inputs.input == after.input) inputs.input = before.input;

  Interventions interventions =
      inputs.interventions.gains() == after.interventions.gains() ? before.interventions : inputs.interventions;
  interventions.switches = inputs.interventions.switches;
  const Switches& tried = after.interventions.switches;
  for (const SwitchInfo& info : kSwitches) {
    if (interventions.switches.*info.field == tried.*info.field)
      interventions.switches.*info.field = before.interventions.switches.*info.field;
  }
  if (interventions.switches.activation == tried.activation)
    interventions.switches.activation = before.interventions.switches.activation;
  inputs.interventions = interventions;
  return inputs;
}

void end_tryout(AppState& state) {
  if (!state.window.tryout) return;
  state.scene.inputs = without_tryout(state);
  state.scene.view.sampling = state.window.tryout->sampling;
  state.window.tryout.reset();
}

}  // namespace llmx
