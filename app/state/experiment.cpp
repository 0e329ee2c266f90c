#include "app/state/experiment.hpp"

namespace llmx {

void begin_experiment(AppState& state, const std::function<void(AppState&)>& set_up) {
  end_experiment(state);
  Experiment experiment{
      .step = state.scene.moment.step, .before = state.scene.inputs, .sampling = state.scene.view.sampling};
  set_up(state);
  experiment.after = state.scene.inputs;
  state.window.experiment = experiment;
}

Inputs without_experiment(const AppState& state) {
  Inputs inputs = state.scene.inputs;
  if (!state.window.experiment || state.window.experiment->after.model != inputs.model) return inputs;
  const Inputs& before = state.window.experiment->before;
  const Inputs& after = state.window.experiment->after;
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

void end_experiment(AppState& state) {
  if (!state.window.experiment) return;
  state.scene.inputs = without_experiment(state);
  state.scene.view.sampling = state.window.experiment->sampling;
  state.window.experiment.reset();
}

}  // namespace llmx
