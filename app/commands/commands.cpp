#include "app/commands/commands.hpp"

#include "app/commands/presenter_commands.hpp"
#include "app/map/steering.hpp"
#include "app/measurements/measurements.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/guide.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/state/presenting.hpp"

namespace llmx {
namespace {

std::vector<Command> playback_commands() {
  const auto rewind = [](AppState& state) { actions::seek(state, state.lesson->start_of(state.scene.moment.step)); };
  std::vector<Command> table = {
      {.mode = Mode::lesson, .keys = {"Space"}, .help = "Play or pause", .action = actions::toggle_play},
      {.mode = Mode::lesson, .keys = {"Right"}, .help = "Next beat", .action = actions::next_beat},
      {.mode = Mode::lesson, .keys = {"Left"}, .help = "Previous beat", .action = actions::previous_beat},
      {.mode = Mode::lesson, .keys = {"Home"}, .help = "Start of this step", .action = rewind}};
  table.push_back({.keys = {"U"}, .help = "Go to the guided path", .action = guide::resume});
  for (int step = kFirstStep; step <= kLastStep; ++step) {
    const auto go = [step](AppState& state) {
      if (state.presentation.is_on) {
        presenting::jump(state, step);
      } else {
        actions::open_step(state, step);
      }
    };
    table.push_back({.mode = Mode::both,
                     .keys = {std::to_string(step)},
                     .help = step == kTokensStep ? "Go to that step; likewise 0 to 8" : "",
                     .action = go});
  }
  return table;
}

std::vector<Command> map_commands(const Results& results) {
  const auto nudge = [&](double right, double down, double zoom) {
    return nudge_camera(results.run.value, right, down, zoom);
  };
  const auto fly_to_head = [](AppState& state) {
    const Camera camera{.part = MapPart::head, .head = state.scene.inputs.chosen()};
    map_actions::fly_to(state, state.scene.map_view().camera == camera ? Camera() : camera);
  };
  return {
      {.mode = Mode::both,
       .keys = {"W"},
       .help = "Go to the map of the whole model, or back",
       .action = map_actions::toggle},
      {.mode = Mode::map, .keys = {"P"}, .help = "Send the text through the model", .action = map_actions::toggle_play},
      {.mode = Mode::map, .keys = {"Right"}, .help = "Move; likewise the other arrows", .action = nudge(0.12, 0, 1)},
      {.mode = Mode::map, .keys = {"Left"}, .action = nudge(-0.12, 0, 1)},
      {.mode = Mode::map, .keys = {"Up"}, .action = nudge(0, -0.1, 1)},
      {.mode = Mode::map, .keys = {"Down"}, .action = nudge(0, 0.1, 1)},
      {.mode = Mode::map, .keys = {"+", "="}, .help = "Nearer; − for farther", .action = nudge(0, 0, 1.6)},
      {.mode = Mode::map, .keys = {"-"}, .action = nudge(0, 0, 1 / 1.6)},
      {.mode = Mode::map, .keys = {"F"}, .help = "Fly to the chosen head, or back", .action = fly_to_head},
      {.mode = Mode::map, .keys = {"Home"}, .help = "See the whole model", .action = [](AppState& state) {
         map_actions::fly_to(state, {});
       }}};
}

std::vector<Command> head_commands(const Results& results) {
  const Config config = results.run ? results.run->config() : Config();
  const HeadId head = results.run ? results.run->head_id(results.run->head) : HeadId();
  const int layer = config.layer_of(head);
  const auto nudge = [head](float by) -> Action {
    return [=](AppState& state) { actions::set_gain(state, head, state.scene.inputs.interventions.gain(head) + by); };
  };
  const HeadId following = head.sibling((head.index + 1) % config.heads);
  return {{.keys = {"H"},
           .help = "Choose the next head",
           .action = actions::choose_head(following, role_of(results, following))},
          {.mode = Mode::presenting,
           .keys = {"H"},
           .help = "Choose the next head",
           .action = [=](AppState& state) { actions::select(state, following); }},
          {.mode = Mode::both,
           .keys = {"L"},
           .help = "Show the next layer",
           .action = [=](AppState& state) { actions::show_layer(state, (layer + 1) % config.depth()); }},
          {.keys = {"Up"}, .help = "Turn the chosen head up", .action = nudge(0.1F)},
          {.keys = {"Down"}, .help = "Turn the chosen head down", .action = nudge(-0.1F)},
          {.mode = Mode::presenting, .keys = {"+"}, .help = "Turn the chosen head up", .action = nudge(0.1F)},
          {.mode = Mode::presenting, .keys = {"-"}, .help = "Turn the chosen head down", .action = nudge(-0.1F)},
          {.mode = Mode::both,
           .keys = {"M"},
           .help = "Mute the chosen head",
           .action = [=](AppState& state) { actions::toggle_mute(state, head); }},
          {.mode = Mode::both,
           .keys = {"E"},
           .help = "Enlarge the chosen heatmap",
           .action = [=](AppState& state) { actions::enlarge(state, {Tensor::pattern, layer, head.index}); }},
          {.mode = Mode::both,
           .keys = {"T"},
           .help = "Type a text",
           .action =
               [](AppState& state) {
                 if (state.scene.shows_slide()) close_screen(state);
                 state.scene.view.typing = true;
               }},
          {.mode = Mode::both,
           .keys = {"?"},
           .help = "This help",
           .action = [](AppState& state) { state.scene.view.help = !state.scene.view.help; }},
          {.keys = {"S"},
           .help = "Solo the chosen head",
           .action = [=](AppState& state) { actions::toggle_solo(state, head, config.heads); }},
          {.keys = {"R"}, .help = "Reset all gains", .action = [](AppState& state) {
             state.scene.inputs.interventions.reset_gains();
           }}};
}

std::vector<Command> file_commands() {
  const auto save = [](AppState& state) {
    const auto& deck = state.deck.current;
    request_file(state, deck ? FileRequest{FileRequest::Kind::save_deck, deck->path}
                             : FileRequest{FileRequest::Kind::save_scene});
  };
  const auto present_from_start = [](AppState& state) {
    presenting::go_to(state, 0, 0);
    presenting::start(state);
  };
  return {
      {.keys = {"C"}, .help = "Show the PyTorch code", .action = actions::toggle_code},
      {.id = CommandId::show_deck,
       .keys = {"D"},
       .help = "Show the deck",
       .label = "Show the deck",
       .action = decks::toggle_panel},
      {.id = CommandId::check_deck,
       .label = "Check the deck on this computer",
       .action = [](AppState& state) { state.effects.emplace_back(CheckDeck()); }},
      {.keys = {"X"}, .help = "Go to the Lab, or back", .action = lab_actions::toggle},
      {.id = CommandId::present,
       .keys = {"F5"},
       .help = "Present",
       .label = "Present from here",
       .action = presenting::start,
       .first_key_works_while_typing = true},
      {.id = CommandId::present_from_start, .label = "Present the deck from its start", .action = present_from_start},
      {.id = CommandId::open,
       .keys = {"Ctrl+O"},
       .help = "Open",
       .label = "Open a scene, deck, run or prompt set…",
       .action = [](AppState& state) { request_file(state, {}); }},
      {.id = CommandId::save,
       .keys = {"Ctrl+S"},
       .help = "Save the deck, or else the scene",
       .label = "Save the deck",
       .action = save,
       .first_key_works_while_typing = true},
      {.id = CommandId::save_scene,
       .label = "Save this scene…",
       .action = [](AppState& state) { request_file(state, {FileRequest::Kind::save_scene}); }},
      {.id = CommandId::copy_link,
       .label = "Copy a link to this scene",
       .action = [](AppState& state) { state.effects.emplace_back(CopyLink()); }},
      {.id = CommandId::save_deck_as,
       .label = "Save the deck as…",
       .action = [](AppState& state) { request_file(state, {FileRequest::Kind::save_deck}); }},
      {.id = CommandId::save_for_students,
       .label = "Save a copy for students…",
       .action = [](AppState& state) { request_file(state, {FileRequest::Kind::save_for_students}); }},
      {.id = CommandId::close_deck,
       .label = "Close the deck",
       .action = [](AppState& state) { decks::leave_safely(state, decks::close); }},
      {.id = CommandId::new_deck,
       .label = "New deck",
       .action = [](AppState& state) { decks::leave_safely(state, decks::begin); }},
      {.id = CommandId::delete_drafts,
       .label = "Delete drafts…",
       .action = [](AppState& state) { state.window.files.shows_drafts = true; }},
      {.id = CommandId::export_file,
       .keys = {"Ctrl+E"},
       .help = "Export",
       .label = "Export a picture, a film or numbers…",
       .action = [](AppState& state) { state.window.files.shows_export = true; }}};
}

std::vector<Command> window_commands() {
  const auto close_panels = [](AppState& state) {
    View& view = state.scene.view;
    if (state.scene.shows_map() && !view.help && !view.code && view.inspected.empty() && !state.window.notice)
      map_actions::fly_out(state);
    view.enlarged.reset();
    view.help = view.code = false;
    view.inspected.clear();
    state.window.hint = FirstRunHint::none;
    state.window.notice.reset();
  };
  const auto close_dialog = [](AppState& state) {
    state.window.files.close_dialogs();
    state.window.editing.clear();
  };
  return {{.keys = {"+"},
           .help = "Larger text; − for smaller",
           .action = [](AppState& state) { actions::scale_text(state, 1); }},
          {.keys = {"-"}, .action = [](AppState& state) { actions::scale_text(state, -1); }},
          {.keys = {"Ctrl+Z"}, .help = "Undo; Ctrl+Y to redo", .action = Action::History::undo},
          {.keys = {"Ctrl+Y"}, .action = Action::History::redo},
          {.keys = {"Esc"}, .help = "Close", .action = close_panels},
          {.mode = Mode::dialog,
           .keys = {"Esc"},
           .help = "Close",
           .action = close_dialog,
           .first_key_works_while_typing = true}};
}

/// In the order of the help screen.
std::vector<Command> all_commands(const Results& results) {
  std::vector<Command> table;
  for (const auto& part : {presenter_commands(), playback_commands(), map_commands(results), head_commands(results),
                           file_commands(), window_commands()})
    table.insert(table.end(), part.begin(), part.end());
  return table;
}

bool is_in(Mode mode, const AppState& state) {
  if (state.presentation.choice) return mode == Mode::choosing;
  if (mode == Mode::map) return state.scene.shows_map() && !state.window.files.has_dialog();
  if (state.window.files.has_dialog()) return mode == Mode::dialog;
  if (state.presentation.is_on) return mode == Mode::presenting || mode == Mode::both;
  return mode == Mode::editing || mode == Mode::both || (mode == Mode::lesson && !state.scene.shows_lab());
}

}  // namespace

std::vector<Command> active_commands(const AppState& state, const Results& results) {
  std::vector<Command> table = all_commands(results);
  std::erase_if(table, [&](const Command& command) {
    return !is_in(command.mode, state) || (command.is_for_lecturer && state.deck.is_published);
  });
  const Mode first = state.presentation.is_on ? Mode::presenting : Mode::map;
  std::set<std::string> taken;
  for (const Command& command : table) {
    if (command.mode == first) taken.insert(command.keys.begin(), command.keys.end());
  }
  std::erase_if(table, [&](const Command& command) {
    return command.mode != first && !command.keys.empty() && taken.contains(command.keys[0]);
  });
  return table;
}

Command command_with(CommandId id) {
  const std::vector<Command> table = all_commands({});
  return *std::ranges::find(table, id, &Command::id);
}

}  // namespace llmx
