#include "app/state/presenting.hpp"

#include "app/state/actions.hpp"
#include "app/state/luggage.hpp"

namespace llmx::lectures {
namespace {

constexpr float kGlideSeconds = 1.6F;

void finish_glide(Scene& scene) {
  if (const auto glide = std::exchange(scene.lecture.glide, std::nullopt)) scene.interventions = glide->to;
}

/// Rewinds the beat that the scene rests on, and plays it. `before` is what the room saw until now.
void play_in(Scene& scene, std::optional<Moment> before) {
  if (scene.settings.reduced_motion) return;
  if (scene.compare && scene.compare->time == 1) scene.compare = {scene.compare->contest, scene.compare->seed, 0, true};
  const Moment rest = scene.moment;
  if (scene.compare || scene.lab.open || scene.view.enlarged || rest != rest.beat_end() || before == rest) return;
  // A beat moves out of the one before it in the lesson, which after a jump nobody has seen.
  scene.moment = Moment::within(rest.step, rest.beat(), rest.previous_rest() == before ? 0.001F : kMoveUntil);
  scene.play_until = rest;
}

void reveal(Scene& scene) {
  const int step = scene.moment.step;
  if (step == kFirstStep) return;  // it has no question
  const Answer answer{0, scene.input, {{scene.layer, scene.head}}};
  scene.answers[step] = answer;
  stage_experiment(step, answer, scene.luggage ? scene.luggage->model_for(scene.model).get() : nullptr, scene);
}

void apply(const Cue& cue, Scene& scene) {
  Lecture& lecture = scene.lecture;
  if (cue.moment) actions::seek(scene, *cue.moment);
  if (cue.text) actions::set_text(scene, *cue.text, TextOrigin::listed);
  if (cue.decoder_ids) scene.input.decoder_ids = *cue.decoder_ids;
  if (cue.head) actions::select(scene, *cue.head);
  if (cue.token) scene.token = cue.token;
  if (cue.switches) scene.interventions.switches = *cue.switches;
  if (cue.gains) {
    scene.interventions.reset_gains();
    for (const auto& [head, gain] : *cue.gains) scene.interventions.set_gain(head, gain);
  }
  const bool asked_own_question = lecture.hides_results();
  lecture.caption = cue.caption;
  lecture.quiz = cue.quiz == Quiz::revealed && asked_own_question ? Quiz::none : cue.quiz;
  if (lecture.quiz == Quiz::revealed) reveal(scene);
}

void perform(const Cue& cue, Scene& scene) {
  const Moment before = scene.moment;
  const Interventions from = scene.interventions;
  apply(cue, scene);
  if (cue.moment) play_in(scene, before);
  const Interventions to = scene.interventions;
  if (scene.settings.reduced_motion || from.gains() == to.gains() || from.switches != to.switches) return;
  scene.lecture.glide = {from, to};
  scene.interventions = from;
}

void come_to_rest(Scene& scene) {
  finish_glide(scene);
  if (std::exchange(scene.play_until, std::nullopt)) scene.moment = scene.moment.beat_end();
  scene.lecture.shows_controls = scene.view.typing = scene.view.help = false;
  scene.notice.reset();
}

}  // namespace

const Slide* current_slide(const Scene& scene) {
  const auto& deck = scene.lecture.deck;
  return deck && !deck->slides.empty() ? &deck->slides.at(scene.lecture.slide) : nullptr;
}

void show(Scene& scene, const Still& still) {
  static_cast<Still&>(scene) = still;
  scene.play_until.reset();
  scene.opening.reset();
  scene.notice.reset();
  scene.invitation = Invitation::none;
  scene.lecture.glide.reset();
  scene.lecture.caption.clear();
  scene.lecture.quiz = Quiz::none;
  scene.lecture.shows_controls = false;
}

void replace_deck(Scene& scene, std::shared_ptr<const Deck> deck) {
  Lecture& lecture = scene.lecture;
  lecture.deck = std::move(deck);
  lecture.slide =
      lecture.deck ? std::clamp(lecture.slide, 0, std::max(1, static_cast<int>(lecture.deck->slides.size())) - 1) : 0;
  const Slide* slide = current_slide(scene);
  lecture.cues = slide != nullptr ? std::clamp(lecture.cues, 0, static_cast<int>(slide->script.size())) : 0;
}

void go_to(Scene& scene, int slide, int cues) {
  if (std::exchange(scene.lecture.slide, slide) != slide) scene.lecture.scroll = 0;
  scene.lecture.cues = cues;
  replace_deck(scene, scene.lecture.deck);
  const Slide* shown = current_slide(scene);
  if (shown == nullptr) return;
  show(scene, shown->still);
  scene.lecture.caption = shown->caption;
  for (const Cue& cue : std::span(shown->script).first(scene.lecture.cues)) apply(cue, scene);
}

void start(Scene& scene) {
  if (std::exchange(scene.lecture.presenting, true)) return;
  come_to_rest(scene);
  scene.invitation = Invitation::none;
  scene.editing.clear();
  scene.paperwork.chooser.reset();
  scene.paperwork.confirmation.reset();
  scene.paperwork.shows_export = false;
  scene.lecture.prepared = std::make_shared<const Still>(scene);
  ++scene.lecture.clock_starts;
  go_to(scene, scene.lecture.slide, scene.lecture.cues);
}

void stop(Scene& scene) {
  come_to_rest(scene);
  Lecture& lecture = scene.lecture;
  lecture.presenting = lecture.blank = false;
  lecture.aid = PointerAid::none;
  lecture.prepared.reset();
}

void next(Scene& scene) {
  // The click that ends a blank screen does nothing else, so the room sees what it left.
  if (std::exchange(scene.lecture.blank, false)) return;
  come_to_rest(scene);
  Lecture& lecture = scene.lecture;
  const Slide* slide = current_slide(scene);
  if (slide == nullptr) return actions::next_beat(scene);
  if (lecture.cues < std::ssize(slide->script)) return perform(slide->script[lecture.cues++], scene);
  if (lecture.slide + 1 == std::ssize(lecture.deck->slides)) return;
  const std::optional<Moment> before =
      scene.compare || scene.lab.open || scene.view.enlarged ? std::nullopt : std::optional(scene.moment);
  go_to(scene, lecture.slide + 1, 0);
  play_in(scene, before);
}

void previous(Scene& scene) {
  if (std::exchange(scene.lecture.blank, false)) return;
  come_to_rest(scene);
  const Lecture& lecture = scene.lecture;
  if (current_slide(scene) == nullptr) return actions::seek(scene, scene.moment.previous_rest().value_or(scene.moment));
  if (lecture.cues > 0 || lecture.slide == 0) return go_to(scene, lecture.slide, lecture.cues - 1);
  go_to(scene, lecture.slide - 1, kMostCues);
}

void jump(Scene& scene, int step) {
  scene.lecture.blank = false;
  come_to_rest(scene);
  for (int index = 0; scene.lecture.deck && index < std::ssize(scene.lecture.deck->slides); ++index) {
    const Slide& slide = scene.lecture.deck->slides[index];
    if (slide.still.moment.step == step && !slide.still.compare && !slide.still.lab.open) return go_to(scene, index, 0);
    const auto cue =
        std::ranges::find_if(slide.script, [&](const Cue& each) { return each.moment && each.moment->step == step; });
    if (cue != slide.script.end()) return go_to(scene, index, static_cast<int>(cue - slide.script.begin()) + 1);
  }
  scene.lecture.caption.clear();
  scene.lecture.quiz = Quiz::none;
  scene.view.inspected.clear();
  actions::seek(scene, Moment::end_of(step, 0));
  play_in(scene, std::nullopt);
}

void restore(Scene& scene) {
  if (current_slide(scene) != nullptr) return go_to(scene, scene.lecture.slide, scene.lecture.cues);
  if (!scene.lecture.prepared) return;
  come_to_rest(scene);
  Still still = *scene.lecture.prepared;
  if (still.moment != scene.moment) still.view.enlarged.reset();
  still.moment = scene.moment;
  still.compare = scene.compare;
  still.lab.open = scene.lab.open;
  show(scene, still);
}

void glide(Scene& scene, float seconds) {
  if (!scene.lecture.glide) return;
  auto& [from, to, time] = *scene.lecture.glide;
  time += seconds / kGlideSeconds;
  if (time >= 1) return finish_glide(scene);
  for (const Interventions* side : {&from, &to}) {
    for (const auto& entry : side->gains()) {
      actions::set_gain(scene, entry.first,
                        std::lerp(from.gain(entry.first), to.gain(entry.first), time * time * (3 - 2 * time)));
    }
  }
}

}  // namespace llmx::lectures
