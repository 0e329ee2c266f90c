#include "app/state/guide.hpp"

#include "app/state/actions.hpp"

namespace llmx::guide {

namespace {

void move(AppState& state, int by) {
  const Page* stop = current_stop(state);
  if (stop == nullptr || stop->is_index()) return;
  const int to = state.lesson->index_of(*stop) + by;
  if (to < 0) return;
  if (state.lesson->stops().at(to).course == stop->course) return go_to(state, to);
  if (!state.presentation.is_on) open(state, "courses");
}

}  // namespace

const Page* current_stop(const AppState& state) {
  return state.scene.stop() ? &state.lesson->stops().at(state.scene.stop()->index) : nullptr;
}

bool shows_first_screen(const Scene& scene) { return scene.stop() && scene.stop()->index == kFirstScreen; }

std::optional<float> given_answer(const AppState& state) {
  const auto found = state.guide.answers.find(state.scene.stop() ? state.scene.stop()->id : "");
  return found == state.guide.answers.end() ? std::nullopt : std::optional(found->second);
}

bool is_revealed(const AppState& state) {
  const Presentation& room = state.presentation;
  if (!room.is_on) return given_answer(state).has_value();
  return state.deck.current ? !room.hides_results() : room.quiz == Quiz::revealed;
}

void go_to(AppState& state, int stop) {
  const std::vector<Page>& stops = state.lesson->stops();
  stop = std::clamp(stop, 0, static_cast<int>(stops.size()) - 1);
  const Page& page = stops[stop];
  const bool was_on_path = state.scene.stop() != nullptr;
  const bool follows = was_on_path && state.scene.stop()->index + 1 == stop;
  navigate(state, StopId{stop, page.id});
  if (!was_on_path)
    std::tie(state.guide.own_inputs, state.guide.own_moment) = std::tie(state.scene.inputs, state.scene.moment);
  state.scene = {page.inputs, state.scene.screen, state.lesson->end_of(page.step, 0), page.view, state.scene.lab};
  if (!state.deck.current) state.presentation.quiz = Quiz::none;
  if (given_answer(state) && !state.presentation.is_on) try_question(state);
  if (page.is_filled_in() && state.guide.filled) state.scene.inputs.model.edits = *state.guide.filled;
  state.playback = {};
  // It grows only out of a picture that the learner has just seen.
  play_from(state, follows ? 0 : kGrowUntil);
  if (stop != kFirstScreen && !page.is_index()) state.guide.seen.insert(state.guide.stop = stop);
  state.window.notice.reset();
  state.work.opening.reset();
  state.work.wants_active_head = false;
}

void open(AppState& state, std::string_view id) { go_to(state, state.lesson->find_stop(id).value_or(StopId()).index); }

void open_course(AppState& state, std::string_view course) {
  const Lesson& lesson = *state.lesson;
  const std::span<const Page> stops = lesson.course(course);
  const auto unseen =
      std::ranges::find_if(stops, [&](const Page& stop) { return !state.guide.seen.contains(lesson.index_of(stop)); });
  go_to(state, lesson.index_of(unseen == stops.end() ? stops.front() : *unseen));
}

void resume(AppState& state) { go_to(state, state.guide.stop); }

void next(AppState& state) { move(state, 1); }

void previous(AppState& state) { move(state, -1); }

void restart(AppState& state) {
  const Page* stop = current_stop(state);
  if (stop == nullptr) return;
  state.guide.answers.erase(std::string(stop->id));
  state.guide.given_up.erase(std::string(stop->id));
  if (stop->is_filled_in()) state.guide.filled.reset();
  state.scene.inputs = stop->inputs;
  state.scene.view.dials = stop->view.dials;
}

void leave(AppState& state) {
  if (!state.scene.stop()) return;
  if (state.guide.own_inputs) state.scene.moment = state.guide.own_moment;
  navigate(state, Place::steps);
}

void explore(AppState& state) {
  const Page* stop = current_stop(state);
  if (stop == nullptr) return;
  const Inputs own = state.guide.own_inputs.value_or(Inputs());
  Inputs explored = state.scene.inputs;
  explored.prompts = own.prompts;
  if (explored.model.training == Training::never) explored.model.training = Training::automatic;
  if (explored.model.is_worked() && explored.model.edits.empty()) explored.model.edits = state.window.own_weights;
  state.guide.own_inputs = explored;
  actions::open_step(state, stop->step);
  if (own.interventions != Interventions() || (!own.model.edits.empty() && own.model.edits != explored.model.edits))
    state.notify("messages.stop_model_taken").offers_undo = true;
}

void answer(AppState& state, float given) {
  const Page* stop = current_stop(state);
  if (stop == nullptr || !stop->question) return;
  state.guide.answers[std::string(stop->id)] = given;
  try_question(state);
}

void give_up(AppState& state) {
  if (const Page* stop = current_stop(state)) state.guide.given_up.emplace(stop->id);
}

void try_question(AppState& state) {
  const Page* stop = current_stop(state);
  seek(state, 1);
  if (stop == nullptr || !stop->question || !stop->question->show) return;
  // The question is about the stop as it was written.
  state.scene.inputs = stop->inputs;
  state.scene.view.dials = stop->view.dials;
  stop->question->show({}, nullptr, state);
}

void replace_activation(AppState& state, const Edit& edit) {
  std::vector<Edit>& edits = state.scene.inputs.interventions.edits;
  std::erase_if(edits, [&](const Edit& other) {
    return std::tie(other.site, other.first, other.first_key) == std::tie(edit.site, edit.first, edit.first_key);
  });
  edits.push_back(edit);
  seek(state, 1);
}

void try_sizes(AppState& state, int heads, int d_model, int seed) {
  View& view = state.scene.view;
  if (!contains(state.guide.tried, view.task_recipe())) state.guide.tried.push_back(view.task_recipe());
  std::tie(view.task_heads, view.task_width, view.seed) = std::tie(heads, d_model, seed);
  seek(state, 1);
}

void play_from(AppState& state, float time) {
  state.playback.plays_stop = state.scene.stop() && !state.settings.reduced_motion;
  state.guide.time = state.playback.plays_stop ? time : 1;
}

void seek(AppState& state, float time) {
  state.playback.plays_stop = false;
  state.guide.time = std::clamp(time, kGrowUntil, 1.0F);
}

void toggle_play(AppState& state) {
  state.playback.plays_stop = !state.playback.plays_stop;
  if (state.guide.time >= 1) state.guide.time = kGrowUntil;
}

void advance(AppState& state, float seconds) {
  if (!state.playback.plays_stop) return;
  state.guide.time = std::min(1.0F, state.guide.time + seconds / kSecondsPerStop);
  state.playback.plays_stop = state.guide.time < 1;
}

}  // namespace llmx::guide
