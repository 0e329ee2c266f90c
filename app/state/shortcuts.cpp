#include "app/state/shortcuts.hpp"

#include "app/state/lab/lab_actions.hpp"
#include "app/state/presenting.hpp"

namespace llmx {
namespace {

/// The keys for the chosen head and the text, which work the same at the desk and in front of a room.
std::vector<Shortcut> common_keys(const Results& results, const char* up, const char* down) {
  const Config config = results.run ? results.run->config() : Config();
  const HeadId head = results.run ? results.run->head_id(results.run->head) : HeadId();
  const auto nudge = [head](float by) -> Action {
    return [=](Scene& scene) { actions::set_gain(scene, head, scene.interventions.gain(head) + by); };
  };
  const auto enlarge = [head, layer = config.layer_of(head)](Scene& scene) {
    actions::enlarge(scene, {Tensor::pattern, layer, head.index});
  };
  const HeadId following = head.sibling((head.index + 1) % config.heads);
  const auto choose = [following, action = actions::choose_head(results, following)](Scene& scene) {
    scene.lecture.presenting ? actions::select(scene, following) : action.edit(scene);
  };
  return {{"H", "Choose the next head", choose},
          {"L", "Show the next layer",
           [=](Scene& scene) { actions::show_layer(scene, (config.layer_of(head) + 1) % config.layers); }},
          {up, "Turn the chosen head up", nudge(0.1F)},
          {down, "Turn the chosen head down", nudge(-0.1F)},
          {"M", "Mute the chosen head", [=](Scene& scene) { actions::toggle_mute(scene, head); }},
          {"E", "Enlarge the chosen heatmap", enlarge},
          {"T", "Type a text", [](Scene& scene) { scene.view.typing = true; }},
          {"?", "This help", [](Scene& scene) { scene.view.help = !scene.view.help; }}};
}

void add_step_keys(std::vector<Shortcut>& table, void (*go)(Scene&, int)) {
  for (int step = kFirstStep; step <= kLastStep; ++step) {
    table.push_back({std::to_string(step), step == 1 ? "Go to that step; likewise 0 to 8" : "",
                     [=](Scene& scene) { go(scene, step); }});
  }
}

std::vector<Shortcut> presenter_keys(const Results& results) {
  const auto aid = [](PointerAid kind) -> Action {
    return [kind](Scene& scene) { scene.lecture.aid = scene.lecture.aid == kind ? PointerAid::none : kind; };
  };
  const auto blank = [](Scene& scene) { scene.lecture.blank = !scene.lecture.blank; };
  const auto leave = [](Scene& scene) {
    if (!std::exchange(scene.view.help, false)) lectures::stop(scene);
  };
  const auto notes = [](Scene& scene) {
    scene.lecture.shows_notes = !scene.lecture.shows_notes.value_or(scene.paperwork.monitors.size() > 1);
  };
  std::vector<Shortcut> table = {
      {"PgDn", "Next; also →, ↓ and Space", lectures::next, true},
      {"Right", "", lectures::next},
      {"Down", "", lectures::next},
      {"Space", "", lectures::next},
      {"PgUp", "Back; also ← and ↑", lectures::previous, true},
      {"Left", "", lectures::previous},
      {"Up", "", lectures::previous},
      {"Home", "First scene; End for the last", [](Scene& scene) { lectures::go_to(scene, 0, 0); }},
      {"End", "", [](Scene& scene) { lectures::go_to(scene, kMostSlides, 0); }},
      {"R", "Return to the prepared state", lectures::restore},
      {"B", "Blank the screen", blank},
      {".", "", blank},  // what many clickers send
      {"S", "Spotlight at the pointer", aid(PointerAid::spotlight)},
      {"Z", "Zoom at the pointer", aid(PointerAid::zoom)},
      {"N", "Show or hide the notes window", notes},
      {"C", "Restart the clock", [](Scene& scene) { ++scene.lecture.clock_starts; }},
      {"Esc", "Leave", leave}};
  add_step_keys(table, lectures::jump);
  std::ranges::move(common_keys(results, "+", "-"), std::back_inserter(table));
  return table;
}

std::vector<Shortcut> desk_keys(const Results& results) {
  const HeadId head = results.run ? results.run->head_id(results.run->head) : HeadId();
  const int heads = results.run ? results.run->config().heads : 1;
  const auto close = [](Scene& scene) {
    scene.view.enlarged.reset();
    scene.view.help = scene.view.code = false;
    scene.view.inspected.clear();
    scene.invitation = Invitation::none;
    scene.notice.reset();
  };
  const auto save = [](Scene& scene) {
    const auto& deck = scene.lecture.deck;
    scene.paperwork.errand = deck ? Errand{Errand::Kind::save_deck, deck->path} : Errand{Errand::Kind::save_scene};
  };
  std::vector<Shortcut> table = {
      {"Space", "Play or pause", actions::toggle_play},
      {"Right", "Next beat", actions::next_beat},
      {"Left", "Previous beat", actions::previous_beat},
      {"Home", "Start of this step", [](Scene& scene) { actions::seek(scene, {scene.moment.step, 0}); }}};
  add_step_keys(table, actions::open_step);
  std::ranges::move(common_keys(results, "Up", "Down"), std::back_inserter(table));
  table.insert(table.end(),
               {{"S", "Solo the chosen head", [=](Scene& scene) { actions::toggle_solo(scene, head, heads); }},
                {"R", "Reset all gains", [](Scene& scene) { scene.interventions.reset_gains(); }},
                {"C", "Show the PyTorch code", actions::toggle_code},
                {"D", "Show the deck", [](Scene& scene) { scene.lecture.shows_panel = !scene.lecture.shows_panel; }},
                {"X", "Go to the Lab, or back", lab_actions::toggle},
                {"F5", "Present", lectures::start, true},
                {"Ctrl+O", "Open", [](Scene& scene) { scene.paperwork.errand = Errand(); }},
                {"Ctrl+S", "Save the deck, or else the scene", save, true},
                {"Ctrl+E", "Export", [](Scene& scene) { scene.paperwork.shows_export = true; }},
                {"+", "Larger text; − for smaller", [](Scene& scene) { actions::scale_text(scene, 1); }},
                {"-", "", [](Scene& scene) { actions::scale_text(scene, -1); }},
                {"Ctrl+Z", "Undo; Ctrl+Y to redo", Action::History::undo},
                {"Ctrl+Y", "", Action::History::redo},
                {"Esc", "Close", close}});
  return table;
}

}  // namespace

std::vector<Shortcut> shortcuts(const Scene& scene, const Results& results) {
  if (scene.lecture.presenting) return presenter_keys(results);
  if (!scene.paperwork.has_dialog()) {
    std::vector<Shortcut> table = desk_keys(results);
    // In the Lab, a stray press of these would leave it.
    const std::set<std::string> transport = {"Space", "Right", "Left", "Home"};
    std::erase_if(table, [&](const Shortcut& shortcut) { return scene.lab.open && transport.contains(shortcut.key); });
    return table;
  }
  const auto close = [](Scene& edited) {
    edited.paperwork.chooser.reset();
    edited.paperwork.confirmation.reset();
    edited.paperwork.shows_export = false;
    edited.editing.clear();
  };
  return {{"Esc", "Close", close, true}};
}

}  // namespace llmx
