#include "app/commands/commands.hpp"
#include "app/state/presenting.hpp"

namespace llmx {
namespace {

/// One thing at a time, so that putting a tool down does not end the lecture.
void leave_or_put_down(AppState& state) {
  if (std::exchange(state.scene.view.help, false) || std::exchange(state.presentation.shows_controls, false)) return;
  if (std::exchange(state.presentation.aid, PointerAid::none) == PointerAid::none) presenting::stop(state);
}

std::vector<Command> choosing_commands() {
  const auto move = [](const char* key, int by) -> Command {
    return {"", Mode::choosing, {key}, Action(presenting::move_choice, by)};
  };
  std::vector<Command> table = {
      move("Right", 1),
      move("Left", -1),
      move("Down", presenting::kOverviewColumns),
      move("Up", -presenting::kOverviewColumns),
      {"", Mode::choosing, {"Enter", "Space"}, presenting::accept_choice},
      {"", Mode::choosing, {"Backspace"}, Action(presenting::type_in_choice, std::nullopt)},
      {"", Mode::choosing, {"Esc", "O", "G", "PgDn", "PgUp"}, assign(&Presentation::choice, {})}};
  for (int digit = 0; digit <= 9; ++digit) {
    table.push_back({"", Mode::choosing, {std::to_string(digit)}, Action(presenting::type_in_choice, digit)});
  }
  return table;
}

}  // namespace

std::vector<Command> presenter_commands() {
  const auto aid = [](PointerAid kind) -> Action {
    return
        [kind](AppState& state) { state.presentation.aid = state.presentation.aid == kind ? PointerAid::none : kind; };
  };
  const auto notes = [](AppState& state) { state.presentation.shows_notes = !presenting::shows_notes(state); };
  const auto blank = [](AppState& state) { state.presentation.blank = !state.presentation.blank; };
  // Many clickers send a full stop to blank the screen.
  std::vector<Command> table = {
      {"next",
       Mode::presenting,
       {"PgDn", "Right", "Down", "Space"},
       presenting::next,
       /*first_key_works_while_typing=*/true},
      {"back", Mode::presenting, {"PgUp", "Left", "Up"}, presenting::previous, /*first_key_works_while_typing=*/true},
      {"first_scene", Mode::presenting, {"Home"}, Action(presenting::go_to, 0, 0)},
      {"", Mode::presenting, {"End"}, Action(presenting::go_to, kMostSlides, 0)},
      {"overview_all_scenes", Mode::presenting, {"O"}, Action(presenting::begin_choice, true)},
      {"go_scene", Mode::presenting, {"G"}, Action(presenting::begin_choice, false)},
      {"return_prepared_state", Mode::presenting, {"R"}, presenting::restore},
      {"blank_screen", Mode::presenting, {"B", "."}, blank},
      {"spotlight_pointer", Mode::presenting, {"S"}, aid(PointerAid::spotlight)},
      {"zoom_pointer", Mode::presenting, {"Z"}, aid(PointerAid::zoom)},
      {"draw_pen", Mode::presenting, {"D"}, aid(PointerAid::pen)},
      {"mark_highlighter", Mode::presenting, {"U"}, aid(PointerAid::highlighter)},
      {"erase_marks", Mode::presenting, {"X"}, assign(&Presentation::strokes, {})},
      {"show_hide_notes", Mode::presenting, {"N"}, notes, false, /*is_for_lecturer=*/true},
      {"more_notes",
       Mode::presenting,
       {"J"},
       [](AppState& state) { ++state.presentation.notes_page; },
       false,
       /*is_for_lecturer=*/true},
      {"",
       Mode::presenting,
       {"K"},
       [](AppState& state) { --state.presentation.notes_page; },
       false,
       /*is_for_lecturer=*/true},
      {"restart_clock",
       Mode::presenting,
       {"C"},
       [](AppState& state) { ++state.presentation.clock_starts; },
       false,
       /*is_for_lecturer=*/true},
      {"", Mode::presenting, {"F5"}, presenting::start},
      {"put_tool_down", Mode::presenting, {"Esc"}, leave_or_put_down}};
  append(table, choosing_commands());
  return table;
}

}  // namespace llmx
