#include "app/commands/commands.hpp"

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
  std::vector<Command> table = {{"play_pause", Mode::lesson, {"Space"}, actions::toggle_play},
                                {"next_beat", Mode::lesson, {"Right"}, actions::next_beat},
                                {"previous_beat", Mode::lesson, {"Left"}, actions::previous_beat},
                                {"start_step", Mode::lesson, {"Home"}, rewind}};
  table.push_back({"go_guided_path", Mode::editing, {"U"}, guide::resume});
  for (int step = kFirstStep; step <= kLastStep; ++step) {
    const auto go = [step](AppState& state) {
      if (state.presentation.is_on) {
        presenting::jump(state, step);
      } else {
        actions::open_step(state, step);
      }
    };
    table.push_back({step == kTokensStep ? "step" : "", Mode::both, {std::to_string(step)}, go});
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
  return {{"go_map_whole", Mode::both, {"W"}, map_actions::toggle},
          {"send_text_through", Mode::map, {"P"}, map_actions::toggle_play},
          {"move", Mode::map, {"Right"}, nudge(0.12, 0, 1)},
          {"", Mode::map, {"Left"}, nudge(-0.12, 0, 1)},
          {"", Mode::map, {"Up"}, nudge(0, -0.1, 1)},
          {"", Mode::map, {"Down"}, nudge(0, 0.1, 1)},
          {"nearer", Mode::map, {"+", "="}, nudge(0, 0, 1.6)},
          {"", Mode::map, {"-"}, nudge(0, 0, 1 / 1.6)},
          {"fly_head", Mode::map, {"F"}, fly_to_head},
          {"see_whole_model", Mode::map, {"Home"}, [](AppState& state) { map_actions::fly_to(state, {}); }}};
}

std::vector<Command> head_commands(const Results& results) {
  const Config config = results.run ? results.run->config() : Config();
  const HeadId head = results.run ? results.run->head_id(results.run->head) : HeadId();
  const int layer = config.layer_of(head);
  const auto nudge = [head](float by) -> Action {
    return [=](AppState& state) { actions::set_gain(state, head, state.scene.inputs.interventions.gain(head) + by); };
  };
  const HeadId following = head.sibling((head.index + 1) % config.heads);
  return {{"choose_next_head", Mode::editing, {"H"}, actions::choose_head(following, role_of(results, following))},
          {"choose_next_head", Mode::presenting, {"H"}, Action(actions::select, following)},
          {"show_next_layer", Mode::both, {"L"}, Action(actions::show_layer, (layer + 1) % config.depth())},
          {"turn_head_up", Mode::editing, {"Up"}, nudge(0.1F)},
          {"turn_head_down", Mode::editing, {"Down"}, nudge(-0.1F)},
          {"turn_head_up", Mode::presenting, {"+"}, nudge(0.1F)},
          {"turn_head_down", Mode::presenting, {"-"}, nudge(-0.1F)},
          {"mute_head", Mode::both, {"M"}, Action(actions::toggle_mute, head)},
          {"enlarge_heatmap", Mode::both, {"E"}, Action(actions::enlarge, {Tensor::pattern, layer, head.index})},
          {"type_text",
           Mode::both,
           {"T"},
           [](AppState& state) {
             if (state.scene.shows_slide()) close_screen(state);
             state.scene.view.typing = true;
           }},
          {"help", Mode::both, {"?"}, [](AppState& state) { state.scene.view.help = !state.scene.view.help; }},
          {"solo_head", Mode::editing, {"S"}, Action(actions::toggle_solo, head, config.heads)},
          {"reset_all_gains", Mode::editing, {"R"}, [](AppState& state) { actions::reset_gains(state); }}};
}

std::vector<Command> file_commands() {
  const auto save = [](AppState& state) {
    const auto& deck = state.deck.current;
    request_file(state, deck ? FileRequest{FileRequest::Kind::save_deck, deck->path}
                             : FileRequest{FileRequest::Kind::save_scene});
  };
  const auto copy = [](bool as_frame) {
    return [as_frame](AppState& state) {
      state.window.copies_frame = as_frame;
      state.effects.emplace_back(CopyLink());
    };
  };
  const auto present_from_start = [](AppState& state) {
    presenting::go_to(state, 0, 0);
    presenting::start(state);
  };
  return {{"show_pytorch_code", Mode::editing, {"C"}, actions::toggle_code},
          {"show_deck", Mode::editing, {"D"}, decks::toggle_panel},
          {"check_deck", Mode::editing, {}, [](AppState& state) { state.effects.emplace_back(CheckDeck()); }},
          {"go_lab", Mode::editing, {"X"}, lab_actions::toggle},
          {"present", Mode::editing, {"F5"}, presenting::start, /*first_key_works_while_typing=*/true},
          {"present_from_start", Mode::editing, {}, present_from_start},
          {"open", Mode::editing, {"Ctrl+O"}, Action(request_file, {})},
          {"save", Mode::editing, {"Ctrl+S"}, save, /*first_key_works_while_typing=*/true},
          {"save_scene", Mode::editing, {}, Action(request_file, {FileRequest::Kind::save_scene})},
          {"copy_link", Mode::editing, {}, copy(/*as_frame=*/false)},
          {"copy_frame", Mode::editing, {}, copy(/*as_frame=*/true)},
          {"save_deck_as", Mode::editing, {}, Action(request_file, {FileRequest::Kind::save_deck})},
          {"save_for_students", Mode::editing, {}, Action(request_file, {FileRequest::Kind::save_for_students})},
          {"close_deck", Mode::editing, {}, Action(decks::leave_safely, decks::close)},
          {"new_deck", Mode::editing, {}, Action(decks::leave_safely, decks::begin)},
          {"delete_drafts", Mode::editing, {}, assign(&FileUiState::shows_drafts, true)},
          {"export_file", Mode::editing, {"Ctrl+E"}, assign(&FileUiState::shows_export, true)}};
}

std::vector<Command> window_commands() {
  const auto close_panels = [](AppState& state) {
    View& view = state.scene.view;
    if (state.scene.shows_map() && !view.help && !view.code && view.inspected.empty() && !state.window.notice)
      map_actions::fly_out(state);
    view.enlarged.reset();
    view.help = view.code = false;
    view.inspected.clear();
    state.window.notice.reset();
  };
  const auto close_dialog = [](AppState& state) {
    state.window.files.close_dialogs();
    state.window.editing.clear();
  };
  return {{"larger_text", Mode::editing, {"+"}, Action(actions::scale_text, 1)},
          {"", Mode::editing, {"-"}, Action(actions::scale_text, -1)},
          {"undo", Mode::editing, {"Ctrl+Z"}, Action::History::undo},
          {"", Mode::editing, {"Ctrl+Y"}, Action::History::redo},
          {"close", Mode::editing, {"Esc"}, close_panels},
          {"close", Mode::dialog, {"Esc"}, close_dialog, /*first_key_works_while_typing=*/true}};
}

/// In the order of the help screen.
std::vector<Command> all_commands(const Results& results) {
  std::vector<Command> table;
  for (const auto& part : {presenter_commands(), playback_commands(), map_commands(results), head_commands(results),
                           file_commands(), window_commands()})
    append(table, part);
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

Command command_named(const std::string& name) {
  const std::vector<Command> table = all_commands({});
  return table.at(std::ranges::find(table, name, &Command::name) - table.begin());
}

}  // namespace llmx
