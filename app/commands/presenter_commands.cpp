#include "app/commands/presenter_commands.hpp"

#include "app/state/presenting.hpp"
#include "app/state/room_tools.hpp"

namespace llmx {
namespace {

/// One thing at a time, so that putting a tool down does not end the lecture.
void leave_or_put_down(AppState& state) {
  if (std::exchange(state.scene.view.help, false) || std::exchange(state.presentation.shows_controls, false)) return;
  if (std::exchange(state.presentation.aid, PointerAid::none) == PointerAid::none) presenting::stop(state);
}

std::vector<Command> choosing_commands() {
  const auto move = [](const char* key, int by) -> Command {
    return {
        .mode = Mode::choosing, .keys = {key}, .action = [by](AppState& state) { presenting::move_choice(state, by); }};
  };
  std::vector<Command> table = {
      move("Right", 1),
      move("Left", -1),
      move("Down", presenting::kOverviewColumns),
      move("Up", -presenting::kOverviewColumns),
      {.mode = Mode::choosing, .keys = {"Enter", "Space"}, .action = presenting::accept_choice},
      {.mode = Mode::choosing,
       .keys = {"Backspace"},
       .action = [](AppState& state) { presenting::type_in_choice(state, std::nullopt); }},
      {.mode = Mode::choosing, .keys = {"Esc", "O", "G", "PgDn", "PgUp"}, .action = [](AppState& state) {
         state.presentation.choice.reset();
       }}};
  for (int digit = 0; digit <= 9; ++digit) {
    table.push_back({.mode = Mode::choosing, .keys = {std::to_string(digit)}, .action = [digit](AppState& state) {
                       presenting::type_in_choice(state, digit);
                     }});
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
      {.mode = Mode::presenting,
       .keys = {"PgDn", "Right", "Down", "Space"},
       .help = "Next; also →, ↓ and Space",
       .action = presenting::next,
       .first_key_works_while_typing = true},
      {.mode = Mode::presenting,
       .keys = {"PgUp", "Left", "Up"},
       .help = "Back; also ← and ↑",
       .action = presenting::previous,
       .first_key_works_while_typing = true},
      {.mode = Mode::presenting,
       .keys = {"Home"},
       .help = "First scene; End for the last",
       .action = [](AppState& state) { presenting::go_to(state, 0, 0); }},
      {.mode = Mode::presenting,
       .keys = {"End"},
       .action = [](AppState& state) { presenting::go_to(state, kMostSlides, 0); }},
      {.mode = Mode::presenting,
       .keys = {"O"},
       .help = "Overview of all scenes",
       .action = [](AppState& state) { presenting::begin_choice(state, true); }},
      {.mode = Mode::presenting,
       .keys = {"G"},
       .help = "Go to a scene: its number, then Enter",
       .action = [](AppState& state) { presenting::begin_choice(state, false); }},
      {.mode = Mode::presenting, .keys = {"R"}, .help = "Return to the prepared state", .action = presenting::restore},
      {.mode = Mode::presenting, .keys = {"B", "."}, .help = "Blank the screen", .action = blank},
      {.mode = Mode::presenting,
       .keys = {"S"},
       .help = "Spotlight at the pointer",
       .action = aid(PointerAid::spotlight)},
      {.mode = Mode::presenting, .keys = {"Z"}, .help = "Zoom at the pointer", .action = aid(PointerAid::zoom)},
      {.mode = Mode::presenting, .keys = {"D"}, .help = "Draw with the pen", .action = aid(PointerAid::pen)},
      {.mode = Mode::presenting,
       .keys = {"U"},
       .help = "Mark with the highlighter",
       .action = aid(PointerAid::highlighter)},
      {.mode = Mode::presenting,
       .keys = {"X"},
       .help = "Erase the marks",
       .action = [](AppState& state) { state.presentation.strokes.clear(); }},
      {.mode = Mode::presenting,
       .keys = {"N"},
       .help = "Show or hide the notes window",
       .action = notes,
       .is_for_lecturer = true},
      {.mode = Mode::presenting,
       .keys = {"J"},
       .help = "More of the notes; K for back",
       .action = [](AppState& state) { ++state.presentation.notes_page; },
       .is_for_lecturer = true},
      {.mode = Mode::presenting,
       .keys = {"K"},
       .action = [](AppState& state) { --state.presentation.notes_page; },
       .is_for_lecturer = true},
      {.mode = Mode::presenting,
       .keys = {"C"},
       .help = "Restart the clock",
       .action = [](AppState& state) { ++state.presentation.clock_starts; },
       .is_for_lecturer = true},
      {.mode = Mode::presenting, .keys = {"F5"}, .action = presenting::start},
      {.mode = Mode::presenting, .keys = {"Esc"}, .help = "Put a tool down, or leave", .action = leave_or_put_down}};
  std::ranges::move(choosing_commands(), std::back_inserter(table));
  return table;
}

}  // namespace llmx
