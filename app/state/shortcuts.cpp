#include "app/state/shortcuts.hpp"

namespace llmx {

std::vector<Shortcut> shortcuts(const Results& results) {
  const Config config = results.run ? results.run->config() : Config();
  const HeadId head = results.run ? HeadId{results.run->layer, results.run->head} : HeadId();
  const auto nudge = [head](float by) -> Action {
    return [=](Scene& scene) { actions::set_gain(scene, head, scene.interventions.gain(head) + by); };
  };
  const auto close = [](Scene& scene) {
    scene.view.enlarged.reset();
    scene.view.help = scene.view.code = false;
    scene.view.inspected.clear();
    scene.invitation = Invitation::none;
    scene.notice.reset();
  };
  const auto enlarge = [head](Scene& scene) { actions::enlarge(scene, {Tensor::pattern, head.layer, head.index}); };
  std::vector<Shortcut> table = {
      {"Space", "Play or pause", actions::toggle_play},
      {"Right", "Next beat", actions::next_beat},
      {"Left", "Previous beat", actions::previous_beat},
      {"Home", "Start of this step", [](Scene& scene) { actions::seek(scene, {scene.moment.step, 0}); }},
      {"H", "Choose the next head", actions::choose_head(results, {head.layer, (head.index + 1) % config.heads})},
      {"L", "Show the next layer", [=](Scene& scene) { scene.layer = (head.layer + 1) % config.layers; }},
      {"Up", "Turn the chosen head up", nudge(0.1F)},
      {"Down", "Turn the chosen head down", nudge(-0.1F)},
      {"M", "Mute the chosen head", [=](Scene& scene) { actions::toggle_mute(scene, head); }},
      {"S", "Solo the chosen head", [=](Scene& scene) { actions::toggle_solo(scene, head, config.heads); }},
      {"R", "Reset all gains", [](Scene& scene) { scene.interventions.reset_gains(); }},
      {"E", "Enlarge the chosen heatmap", enlarge},
      {"T", "Type a text", [](Scene& scene) { scene.view.typing = true; }},
      {"C", "Show the PyTorch code", [](Scene& scene) { scene.view.code = !scene.view.code; }},
      {"Ctrl+Z", "Undo", Action::History::undo},
      {"Ctrl+Y", "Redo", Action::History::redo},
      {"?", "This help", [](Scene& scene) { scene.view.help = !scene.view.help; }},
      {"Esc", "Close", close},
  };
  for (int step = kFirstStep; step <= kLastStep; ++step) {
    table.push_back({std::to_string(step), step == 1 ? "Go to that step; likewise 0 to 8" : "",
                     [step](Scene& scene) { actions::open_step(scene, step); }});
  }
  return table;
}

}  // namespace llmx
