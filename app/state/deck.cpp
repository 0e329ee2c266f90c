#include "app/state/deck.hpp"
#include <fmt/format.h>
#include <chrono>

namespace llmx {

std::string new_draft_name() {
  return fmt::format("{}.json", std::chrono::system_clock::now().time_since_epoch().count());
}

Still capture(const Scene& scene, const Results& results) {
  Still still = scene;
  if (scene.lecture.glide) still.interventions = scene.lecture.glide->to;
  still.moment = scene.play_until ? scene.moment.beat_end() : scene.moment;
  if (still.input.origin == TextOrigin::opening) still.input.origin = TextOrigin::listed;
  if (still.group_input && (!results.group || results.group->input != still.input)) still.group_input.reset();
  if (still.group_input) still.group_input = still.input;
  if (still.compare) still.compare->playing = false;
  if (!still.lab.open) std::tie(still.lab, still.prompts) = std::pair(LabView(), nullptr);
  still.view.typing = still.view.help = false;

  const ModelPtr& model = results.model.model;
  const bool is_shown = model && model->name == scene.model.source;
  if (is_shown) still.model.revision = model->revision;
  const bool untrained = is_shown && model->sandbox && !model->sandbox->trained() && !results.model.training;
  still.model.training = untrained ? Training::never : Training::requested;
  return still;
}

Cue cue_between(const Still& from, const Still& to) {
  Cue cue;
  if (to.moment != from.moment) cue.moment = to.moment;
  if (to.input.text != from.input.text) cue.text = to.input.text;
  if (to.input.decoder_ids != (cue.text ? std::vector<TokenId>() : from.input.decoder_ids))
    cue.decoder_ids = to.input.decoder_ids;
  if (to.chosen() != from.chosen()) cue.head = to.chosen();
  if (to.token != from.token || cue.text) cue.token = to.token;
  if (to.interventions.gains() != from.interventions.gains()) cue.gains = to.interventions.gains();
  if (to.interventions.switches != from.interventions.switches) cue.switches = to.interventions.switches;
  return cue;
}

}  // namespace llmx
