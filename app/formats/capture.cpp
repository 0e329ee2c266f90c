#include "app/formats/capture.hpp"

#include "app/measurements/measurements.hpp"
#include "app/state/navigation.hpp"

namespace llmx {

Scene capture(const AppState& state, const Results& results) {
  Scene scene = state.scene;
  if (scene.shows_slide()) scene.screen = screen_under(state);
  if (state.playback.gain_transition) scene.inputs.interventions = state.playback.gain_transition->to;
  scene.moment = state.playback.until ? state.scene.moment.beat_end() : state.scene.moment;
  if (scene.inputs.input.origin == TextOrigin::opening) scene.inputs.input.origin = TextOrigin::listed;
  if (scene.group_input && (!results[kDecidingGroup] || results[kDecidingGroup]->input != scene.inputs.input))
    scene.group_input.reset();
  if (scene.group_input) scene.group_input = scene.inputs.input;
  if (scene.compare()) scene.compare()->playing = false;
  if (scene.shows_map() && state.playback.plays_map) scene.map()->time = 1;
  if (!scene.shows_lab()) std::tie(scene.lab, scene.inputs.prompts) = std::pair(LabView(), nullptr);
  scene.lab.trail.clear();
  scene.view.typing = scene.view.help = false;

  const ModelPtr& model = results.model.model;
  const bool is_shown = model && model->name == state.scene.inputs.model.source;
  if (is_shown) scene.inputs.model.revision = model->revision;
  const bool untrained = is_shown && model->sandbox && !model->sandbox->trained() && !results.model.training;
  scene.inputs.model.training = untrained ? Training::never : Training::requested;
  return scene;
}

ModelBundle models_on_screen(const Results& results) {
  ModelBundle shown;
  if (const ModelPtr& model = results.model.model; model && (!model->sandbox || model->sandbox->trained()))
    shown.models = {model};
  if (results[kComparison] && results[kComparison]->finished()) shown.comparisons = {results[kComparison].value};
  return shown;
}

}  // namespace llmx
