#include "app/formats/capture.hpp"

#include "app/measurements/of_lab.hpp"
#include "app/state/navigation.hpp"

namespace llmx {

namespace {

/// The user's text stays where it is. Of what was found in it, a scene takes what its page shows.
void capture_scan(LabView& view, const Results& results) {
  constexpr std::size_t kMostPassages = 200;
  if (!view.scan && !view.corpus.is_sample()) view.scan = results[kScan].value;
  view.corpus = {};
  view.corpus_openings = 0;
  view.pauses_scan = false;
  if (view.page != "models") view.pinned = nullptr;
  if (!view.shows(MeasuredOn::text)) view.scan = nullptr;
  if (!view.scan) return;
  lab::Scan scan = *view.scan;
  scan.changes.resize(std::min(scan.changes.size(), view.page == "corpus" ? kMostPassages : 0));
  for (lab::HeadScan& head : scan.heads) head.examples.resize(view.page == "head" ? head.examples.size() : 0);
  view.scan = share(std::move(scan));
}

}  // namespace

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
  capture_scan(scene.lab, results);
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
