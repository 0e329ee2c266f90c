#pragma once

#include "app/state/app_state.hpp"

/// Moving along the guided path and the other courses. Each stop starts as it was written, or as the learner's answer
/// left it.
namespace llmx::guide {

constexpr int kFirstScreen = 0;

/// Null off the path.
const Page* current_stop(const AppState& state);
bool shows_first_screen(const Scene& scene);
/// What the learner has answered at the current stop.
std::optional<float> given_answer(const AppState& state);

/// Whether the picture may show what the stop's question asks for. A room sees that when the lecturer reveals it.
bool is_revealed(const AppState& state);

void go_to(AppState& state, int stop);
void open(AppState& state, std::string_view id);
/// At its first stop that has not been seen, or else at its start.
void open_course(AppState& state, std::string_view course);
/// To where the learner last was.
void resume(AppState& state);
/// Either end of a course leads to the list of courses, except in front of a room.
void next(AppState& state);
void previous(AppState& state);
/// Forgets the stop's answer, and takes back every change.
void restart(AppState& state);
/// Brings back what was on screen before the path. Off the path it does nothing.
void leave(AppState& state);
/// Opens the stop's step, with the stop's model and text. Unless the stop has edited weights, the user's own apply.
void explore(AppState& state);

void answer(AppState& state, float given);
/// The solution that is on screen does not count as the learner's own.
void give_up(AppState& state);
/// Sets up the experiment of the stop's question, if it has one.
void try_question(AppState& state);
/// For a dragged query or score. It takes the place of an earlier edit of the same cells.
void replace_activation(AppState& state, const Edit& edit);
/// Shows the model of that size and seed on the largest and the smallest, and keeps its result on the plot.
void try_sizes(AppState& state, int heads, int d_model, int seed);

// The stop's motion.
/// Unless motion is reduced.
void play_from(AppState& state, float time);
void seek(AppState& state, float time);
void toggle_play(AppState& state);
void advance(AppState& state, float seconds);

}  // namespace llmx::guide
