#include "app/state/session.hpp"
#include "app/state/presenting.hpp"

namespace llmx {
namespace {

constexpr std::size_t kUndoLimit = 200;

/// Choosing another head, layer or token is not worth an undo step.
bool changes_numbers(const Setup& a, const Setup& b) {
  return a.model.source != b.model.source || a.model.recipe != b.model.recipe || a.input.text != b.input.text ||
         a.input.ids != b.input.ids || a.input.bos != b.input.bos || a.input.decoder_ids != b.input.decoder_ids ||
         a.interventions != b.interventions || a.prompts != b.prompts;
}

std::string why_not(const Interventions& interventions, const Config& config) {
  try {
    interventions.check(config);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

Session::Session(Scene scene, const Storage& storage, ThreadPool& pool, std::function<void()> wake)
    : scene_(std::move(scene)),
      background_{pool,
                  [this, wake = std::move(wake)] {
                    has_news_ = true;
                    wake();
                  }},
      workshop_(storage.sandboxes),
      supply_(background_, workshop_, storage.hub),
      run_(background_),
      studies_(background_, workshop_),
      step_studies_(background_, storage.code_data),
      lab_(background_, storage.runs) {}

void Session::dispatch(const Action& action) {
  if (action.history == Action::History::undo) travel(undo_, redo_);
  if (action.history == Action::History::redo) travel(redo_, undo_);
  if (!action.edit) return;

  const Setup before = scene_;
  const std::optional<Notice> notice = scene_.notice;
  const std::shared_ptr<const Deck> deck = scene_.lecture.deck;
  const std::optional<Glide> glide = scene_.lecture.glide;
  action.edit(scene_);
  // Whoever takes hold of a gain stops a scripted change.
  if (scene_.lecture.glide == glide && scene_.interventions != before.interventions) scene_.lecture.glide.reset();
  if ((!changes_numbers(before, scene_) && deck == scene_.lecture.deck) || std::exchange(gesture_recorded_, true))
    return;
  if (scene_.notice == notice) scene_.notice.reset();  // it was about something earlier
  remember({before, deck});
}

void Session::remember(Past before) {
  if (undo_.size() == kUndoLimit) undo_.erase(undo_.begin());
  undo_.push_back(std::move(before));
  Training& training = undo_.back().setup.model.training;
  if (training == Training::previewing) training = Training::automatic;
  redo_.clear();
}

void Session::travel(std::vector<Past>& from, std::vector<Past>& to) {
  if (from.empty()) return;
  to.push_back({scene_, scene_.lecture.deck});
  if (from.back().setup.model != scene_.model) scene_.answers.clear();
  static_cast<Setup&>(scene_) = from.back().setup;
  lectures::replace_deck(scene_, from.back().deck);
  scene_.lecture.glide.reset();
  from.pop_back();
  scene_.notice.reset();
  scene_.opening.reset();
  scene_.writing.reset();
  end_gesture();
}

bool Session::playing() const {
  return scene_.lecture.glide || scene_.writing ||
         (scene_.compare ? scene_.compare->playing : scene_.play_until.has_value());
}

void Session::advance(float seconds) {
  seconds *= scene_.settings.speed;
  lectures::glide(scene_, seconds);
  write_on(seconds);
  if (scene_.compare && scene_.compare->playing) {
    scene_.compare->time = std::min(1.0F, scene_.compare->time + seconds / kSecondsThroughTraining);
    scene_.compare->playing = scene_.compare->time < 1;
  }
  if (!scene_.play_until) return;
  const Moment until = *scene_.play_until;
  const Moment next = std::min(scene_.moment.after(seconds), until);
  if (next.step != scene_.moment.step) scene_.view.lesson_scroll = 0;
  scene_.moment = next;
  if (next == until) scene_.play_until.reset();
}

void Session::write_on(float seconds) {
  constexpr float kSecondsPerToken = 0.6F;
  if (!scene_.writing) return;
  *scene_.writing += seconds;
  if (!results_.run || !results_.run_error.empty()) return scene_.writing.reset();
  if (*scene_.writing < kSecondsPerToken || !results_.run_is_current || results_.run->input != scene_.input) return;
  scene_.writing.reset();
  if (!actions::can_write_on(*results_.run)) return;
  actions::append_token(*results_.run, results_.run->prediction.top[0].id).edit(scene_);
  scene_.writing = 0;
}

void Session::update() {
  has_news_ = false;
  // A step may change the scene, as when a model has opened or an example has been found; the others then follow.
  for (std::optional<Setup> before; before != static_cast<const Setup&>(scene_);) {
    before = scene_;
    const bool was_opening = scene_.opening.has_value();
    supply_.update(scene_, results_);
    if (was_opening && before->model.source != scene_.model.source) remember({*before, scene_.lecture.deck});
    update_run();
    studies_.update(scene_, results_);
  }
  step_studies_.update(scene_, results_);
  lab_.update(scene_, results_);
  results_.can_undo = !undo_.empty();
  results_.can_redo = !redo_.empty();
}

void Session::update_run() {
  const ModelPtr& model = results_.model.model;
  results_.run_is_current = false;
  if (!model || model->name != scene_.model.source) return;

  actions::fit_to_model(scene_, *model);
  const RunRequest request = RunRequest::of(model, scene_);
  const bool is_the_chosen_model =
      !scene_.model.is_sandbox() || (model->sandbox && model->sandbox->recipe == scene_.model.recipe);
  if (is_the_chosen_model && request.interventions != scene_.interventions) {
    scene_.notice = {why_not(scene_.interventions, model->config()), true};
    scene_.interventions = request.interventions;
  }
  const auto compute_run = [this, request](const Compute& compute, const auto& /*publish*/) {
    return make_run(request, compute, run_.latest().value.get());
  };
  run_.want(request, compute_run, /*interrupt=*/run_.wanted().value_or(request).input != request.input);

  const auto result = run_.latest();
  if (result.value) results_.run = result.value;
  if (result.key) results_.run_error = result.error;
  results_.run_is_current = result.value && result.key == request;
}

bool Session::busy() const { return std::ranges::any_of(background_.workers, &Worker::busy) || has_news_; }

void Session::settle(const std::stop_token& stop) {
  for (update(); busy(); update()) {
    throw_if_cancelled(stop);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace llmx
