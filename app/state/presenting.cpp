#include "app/state/presenting.hpp"

#include "app/state/actions.hpp"
#include "app/state/guide.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/state/model_bundle.hpp"
#include "app/state/tuning.hpp"

namespace llmx::presenting {
namespace {

constexpr float kTransitionSeconds = 1.6F;

void finish_transition(AppState& state) {
  if (const auto transition = std::exchange(state.playback.gain_transition, std::nullopt))
    state.scene.inputs.interventions = transition->to;
}

/// Rewinds the beat that the scene rests on, and plays it. `before` is what the room saw until now.
void play_in(AppState& state, std::optional<Moment> before) {
  if (state.settings.reduced_motion) return;
  if (Compare* compare = state.scene.compare(); compare != nullptr && compare->time == 1)
    *compare = {compare->kind, compare->seed, 0, true};
  guide::play_from(state, kGrowUntil);
  const Moment rest = state.scene.moment;
  if (!state.scene.shows_lesson() || state.scene.view.enlarged || rest != rest.beat_end() || before == rest) return;
  // A beat moves out of the one before it in the lesson, which after a jump nobody has seen.
  state.scene.moment = state.lesson->within(rest, state.lesson->previous_rest(rest) == before ? 0.001F : kMoveUntil);
  state.playback.until = rest;
}

/// From one view of the map to the next, the camera flies.
void fly_in(AppState& state, const Screen& screen_before) {
  const auto* before = std::get_if<MapView>(&screen_before);
  if (before && state.scene.shows_map() && before->camera != state.scene.map()->camera &&
      !state.settings.reduced_motion)
    state.playback.flight = {.from = before->camera, .seconds = kTransitionSeconds};
}

void reveal(AppState& state) {
  const int step = state.scene.moment.step;
  const std::optional<Question>& question = state.lesson->chapter(step).question;
  if (!question) return;
  const Answer answer{0, state.scene.inputs.input, {{state.scene.inputs.layer, state.scene.inputs.head}}};
  state.scene.answers[step] = answer;
  question->show(answer, state.work.bundle ? state.work.bundle->model_for(state.scene.inputs.model).get() : nullptr,
                 state);
}

void apply(const Cue& cue, AppState& state) {
  if (cue.moment) actions::seek(state, *cue.moment);
  if (cue.map) {
    map_actions::open(state);
    state.scene.screen = *cue.map;
    map_actions::fly_to(state, cue.map->camera);  // which chooses its layer
  }
  if (cue.text) actions::set_text(state, *cue.text, TextOrigin::listed);
  if (cue.chat) state.scene.inputs.input.chat = cue.chat;
  if (cue.edits) state.scene.inputs.interventions.edits = *cue.edits;
  if (cue.decoder_ids) state.scene.inputs.input.decoder_ids = *cue.decoder_ids;
  if (cue.head) actions::select(state, *cue.head);
  if (cue.token) state.scene.inputs.token = cue.token;
  if (cue.switches) state.scene.inputs.interventions.switches = *cue.switches;
  if (cue.gains) {
    state.scene.inputs.interventions.reset_gains();
    for (const auto& [head, gain] : *cue.gains) state.scene.inputs.interventions.set_gain(head, gain);
  }
  Presentation& shown = state.presentation;
  if (cue.moment || cue.map) shown.strokes.clear();
  const bool asked_steps_question = shown.quiz == Quiz::asked && shown.caption.empty();
  const bool asked_own_question = shown.hides_results() && !asked_steps_question;
  // Choices stay for as long as their question is open, and for its reveal.
  if (cue.quiz == Quiz::asked || !asked_own_question) shown.choices = cue.quiz == Quiz::asked ? cue.choices : Choices();
  shown.caption = cue.caption;
  shown.quiz = cue.quiz == Quiz::revealed && asked_own_question ? Quiz::none : cue.quiz;
  if (cue.quiz == Quiz::revealed) shown.opens_hidden = false;
  if (cue.quiz == Quiz::none && !shown.hides_results()) shown.choices = {};
  if (state.presentation.quiz == Quiz::revealed) reveal(state);
}

void perform(const Cue& cue, AppState& state) {
  const Moment before = state.scene.moment;
  const Interventions from = state.scene.inputs.interventions;
  const Screen screen_before = state.scene.screen;
  apply(cue, state);
  if (cue.moment) play_in(state, before);
  if (cue.map) fly_in(state, screen_before);
  const Interventions to = state.scene.inputs.interventions;
  const auto has_only_gains = [](const Interventions& side) { return std::ranges::all_of(side.edits, &Edit::is_gain); };
  const bool can_move =
      from.switches == to.switches && (from.edits == to.edits || (has_only_gains(from) && has_only_gains(to)));
  if (state.settings.reduced_motion || from == to || !can_move) return;
  state.playback.gain_transition = {from, to};
  state.scene.inputs.interventions = from;
}

void come_to_rest(AppState& state) {
  finish_transition(state);
  state.playback.flight.reset();
  guide::seek(state, 1);
  if (state.playback.plays_map) map_actions::seek(state, 1);
  if (std::exchange(state.playback.until, std::nullopt)) state.scene.moment = state.scene.moment.beat_end();
  state.presentation.shows_controls = state.scene.view.typing = state.scene.view.help = false;
  state.presentation.choice.reset();
  state.window.notice.reset();
}

/// A stop's question takes two clicks: one asks the room, and the next shows the answer.
void click_on_stop(AppState& state) {
  const Page& stop = state.lesson->page(state.scene);
  Quiz& quiz = state.presentation.quiz;
  if (stop.is_index()) return guide::go_to(state, 1);
  if (!stop.question || quiz == Quiz::revealed) return guide::next(state);
  quiz = quiz == Quiz::none ? Quiz::asked : Quiz::revealed;
  if (quiz != Quiz::revealed) return;
  if (stop.is_filled_in()) state.scene.inputs.model.edits.clear();
  guide::try_question(state);
  guide::play_from(state, kGrowUntil);
}

/// The model stays as it is underneath, ready for the next scene to be set up.
void show_plain(AppState& state) {
  Scene under = state.scene;
  under.screen = open_map(state) != nullptr ? Screen(*open_map(state)) : Place::steps;
  under.view.code = under.view.typing = under.view.help = false;
  show(state, under);
  navigate(state, Place::slide);
}

}  // namespace

const Slide* current_slide(const AppState& state) {
  const auto& deck = state.deck.current;
  return deck && !deck->slides.empty() ? &deck->slides.at(state.deck.slide) : nullptr;
}

const PlainSlide* plain_slide(const AppState& state) {
  const Slide* slide = current_slide(state);
  return slide != nullptr && slide->plain && state.scene.shows_slide() ? &*slide->plain : nullptr;
}

void show(AppState& state, const Scene& scene) {
  navigate(state, scene.screen);
  state.scene = scene;
  guide::seek(state, 1);
  state.window.covered.clear();
  state.window.tryout.reset();
  tuning::stop(state);
  state.work.opening.reset();
  state.window.notice.reset();
  state.playback.gain_transition.reset();
  state.presentation.caption.clear();
  state.presentation.choices = {};
  state.presentation.quiz = Quiz::none;
  state.presentation.shows_controls = state.presentation.opens_hidden = false;
  state.presentation.strokes.clear();
  state.presentation.choice.reset();
}

void replace_deck(AppState& state, std::shared_ptr<const Deck> deck) {
  if (state.deck.current != deck) state.deck.problems.clear();
  state.deck.current = std::move(deck);
  state.deck.slide =
      state.deck.current
          ? std::clamp(state.deck.slide, 0, std::max(1, static_cast<int>(state.deck.current->slides.size())) - 1)
          : 0;
  const Slide* slide = current_slide(state);
  state.deck.cues = slide != nullptr ? std::clamp(state.deck.cues, 0, static_cast<int>(slide->script.size())) : 0;
  if (state.scene.shows_slide() && plain_slide(state) == nullptr) close_screen(state);
}

void cover_with_slide(AppState& state) {
  if (const Slide* slide = current_slide(state); slide != nullptr && slide->plain) navigate(state, Place::slide);
}

void go_to(AppState& state, int slide, int cues) {
  if (std::exchange(state.deck.slide, slide) != slide) {
    state.deck.scroll = 0;
    state.presentation.notes_page = 0;
  }
  state.deck.cues = cues;
  replace_deck(state, state.deck.current);
  const Slide* shown = current_slide(state);
  if (shown == nullptr) return;
  if (shown->plain) return show_plain(state);
  show(state, shown->scene);
  state.presentation.opens_hidden = shown->hides_prediction;
  state.presentation.caption = shown->caption;
  if (shown->hides_prediction) state.presentation.choices = shown->choices;
  for (const Cue& cue : std::span(shown->script).first(state.deck.cues)) apply(cue, state);
}

void start(AppState& state) {
  state.presentation.is_windowed = false;
  if (std::exchange(state.presentation.is_on, true)) return;
  come_to_rest(state);
  state.window.editing.clear();
  state.window.files.close_dialogs();
  if (!state.deck.current && guide::given_answer(state)) guide::resume(state);  // the room is asked afresh
  state.presentation.prepared = share(state.scene);
  ++state.presentation.clock_starts;
  go_to(state, state.deck.slide, state.deck.cues);
}

void stop(AppState& state) {
  come_to_rest(state);
  state.presentation.is_on = state.presentation.is_windowed = state.deck.is_published;
  state.presentation.blank = false;
  state.presentation.aid = PointerAid::none;
  state.presentation.strokes.clear();
  state.presentation.prepared.reset();
}

void next(AppState& state) {
  // The click that ends a blank screen does nothing else, so the room sees what it left.
  if (std::exchange(state.presentation.blank, false)) return;
  come_to_rest(state);
  const Slide* slide = current_slide(state);
  if (slide == nullptr) {
    state.presentation.strokes.clear();
    return state.scene.stop() ? click_on_stop(state) : actions::next_beat(state);
  }
  if (state.deck.cues < std::ssize(slide->script)) return perform(slide->script[state.deck.cues++], state);
  if (state.deck.slide + 1 == std::ssize(state.deck.current->slides)) return;
  const std::optional<Moment> before =
      state.scene.shows_lesson() && !state.scene.view.enlarged ? std::optional(state.scene.moment) : std::nullopt;
  const Screen screen_before = state.scene.screen;
  go_to(state, state.deck.slide + 1, 0);
  if (plain_slide(state) != nullptr) return;
  play_in(state, before);
  fly_in(state, screen_before);
}

void previous(AppState& state) {
  if (std::exchange(state.presentation.blank, false)) return;
  come_to_rest(state);
  state.presentation.strokes.clear();
  if (current_slide(state) == nullptr)
    return state.scene.stop()
               ? actions::previous_beat(state)
               : actions::seek(state, state.lesson->previous_rest(state.scene.moment).value_or(state.scene.moment));
  if (state.deck.cues > 0 || state.deck.slide == 0) return go_to(state, state.deck.slide, state.deck.cues - 1);
  go_to(state, state.deck.slide - 1, kMostCues);
}

void jump(AppState& state, int step) {
  state.presentation.blank = false;
  come_to_rest(state);
  if (state.deck.current) {
    for (int index = 0; index < std::ssize(state.deck.current->slides); ++index) {
      const Slide& slide = state.deck.current->slides[index];
      if (slide.plain) continue;
      if (slide.scene.moment.step == step && slide.scene.shows_lesson()) return go_to(state, index, 0);
      const auto cue =
          std::ranges::find_if(slide.script, [&](const Cue& each) { return each.moment && each.moment->step == step; });
      if (cue != slide.script.end()) return go_to(state, index, static_cast<int>(cue - slide.script.begin()) + 1);
    }
  }
  state.presentation.caption.clear();
  state.presentation.choices = {};
  state.presentation.quiz = Quiz::none;
  state.presentation.opens_hidden = false;
  state.presentation.strokes.clear();
  state.scene.view.inspected.clear();
  actions::seek(state, state.lesson->end_of(step, 0));
  play_in(state, std::nullopt);
}

void restore(AppState& state) {
  if (current_slide(state) != nullptr) return go_to(state, state.deck.slide, state.deck.cues);
  if (state.scene.stop()) return guide::go_to(state, state.scene.stop()->index);
  if (!state.presentation.prepared) return;
  come_to_rest(state);
  Scene scene = *state.presentation.prepared;
  if (scene.moment != state.scene.moment) scene.view.enlarged.reset();
  scene.moment = state.scene.moment;
  if (!scene.stop() && !(scene.shows_map() && state.scene.shows_map())) scene.screen = state.scene.screen;
  show(state, scene);
}

bool shows_notes(const AppState& state) {
  return state.presentation.is_on && !state.deck.is_published &&
         state.presentation.shows_notes.value_or(state.window.monitors.size() > 1);
}

void advance_gains(AppState& state, float seconds) {
  if (!state.playback.gain_transition) return;
  auto& [from, to, time] = *state.playback.gain_transition;
  time += seconds / kTransitionSeconds;
  if (time >= 1) return finish_transition(state);
  for (const Interventions* side : {&from, &to}) {
    const float eased = time * time * (3 - 2 * time);
    for (const auto& [head, gain] : side->gains())
      actions::set_gain(state, head, std::lerp(from.gain(head), to.gain(head), eased));
    for (const Edit& edit : from.edits == to.edits ? std::span<const Edit>() : side->edits)
      actions::set_site_gain(state, edit.site, std::lerp(from.site_gain(edit.site), to.site_gain(edit.site), eased));
  }
}

}  // namespace llmx::presenting
