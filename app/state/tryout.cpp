#include "app/state/tryout.hpp"

namespace llmx {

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
