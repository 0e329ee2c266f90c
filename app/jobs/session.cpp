#include "app/jobs/session.hpp"
#include "app/state/guide.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/state/model_bundle.hpp"
#include "app/state/presenting.hpp"
#include "app/state/tuning.hpp"
#include "core/lab/prompts/tasks.hpp"
#include "core/lab/sites.hpp"

namespace llmx {
namespace {

void apply_dampings(AppState& state, const Config& config) {
  for (const std::string& damping : std::exchange(state.work.dampings, {})) {
    state.show_error(error_of([&] { lab::Damping(damping).apply(state.scene.inputs.interventions, config); }));
  }
}

/// An edit's positions and values are those of one text.
void drop_edits_of_other_text(const Inputs& before, AppState& state) {
  Inputs& now = state.scene.inputs;
  const bool has_same_text = std::tie(before.input.text, before.input.ids, before.input.bos, before.input.chat) ==
                             std::tie(now.input.text, now.input.ids, now.input.bos, now.input.chat);
  if (has_same_text || before.interventions.edits != now.interventions.edits) return;
  if (std::erase_if(now.interventions.edits, std::not_fn(&Edit::suits_any_text)) > 0)
    state.notify("messages.lab_edit_made").offers_undo = true;
}

}  // namespace

Session::Session(AppState state, const Host& host, Executor& executor)
    : host_(host),
      state_(std::move(state)),
      effects_(std::exchange(state_.effects, {})),
      results_{.host = host.abilities()},
      jobs_{.executor = executor,
            .wake =
                [this] {
                  has_news_ = true;
                  host_.wake();
                }},
      trainer_(host.storage().sandboxes),
      loader_(jobs_, trainer_, host.storage().hub),
      run_(jobs_, Lane::interactive),
      measurer_(jobs_, host.storage()),
      lab_(jobs_, host.storage().runs) {
  for (std::size_t at = 0; const char* name : {"sandbox", "ioi", "masked-agreement", "sentiment", "articles"})
    default_prompts_.at(at++) = lab::generate_prompts(*lab::find_shipped_set(name), lab::find_shipped_set(name)->rows);
  if (const std::optional<Inputs> left_off = std::exchange(state_.window.left_off, std::nullopt)) {
    Document earlier = Document::of(state_);
    earlier.inputs = *left_off;
    earlier.stop.reset();
    earlier.lab = {};
    history_.note(earlier, state_);
  }
  follow_language();
}

void Session::dispatch(const Action& action) {
  if (action.history == Action::History::undo) history_.undo(state_);
  if (action.history == Action::History::redo) history_.redo(state_);
  if (action.history != Action::History::none) {
    end_gesture();
    tuning::stop(state_);
  }
  if (!action.edit) return;

  const Document before = Document::of(state_);
  const std::optional<Notice> notice = state_.window.notice;
  const std::optional<GainTransition> transition = state_.playback.gain_transition;
  action.edit(state_);
  drop_edits_of_other_text(before.inputs, state_);
  if (state_.scene.inputs.model != before.inputs.model) tuning::stop(state_);
  append(effects_, std::exchange(state_.effects, {}));

  // Whoever takes hold of a gain stops a scripted change.
  if (state_.playback.gain_transition == transition && state_.scene.inputs.interventions != before.inputs.interventions)
    state_.playback.gain_transition.reset();
  if (gesture_recorded_ || !history_.note(before, state_)) return;
  gesture_recorded_ = true;
  if (state_.window.notice == notice) state_.window.notice.reset();  // it was about something earlier
}

bool Session::playing() const {
  return state_.playback.gain_transition || state_.playback.writing || state_.playback.flight ||
         state_.playback.plays_map || (state_.playback.plays_stop && has_stop_model(state_, results_)) ||
         (state_.scene.compare() ? state_.scene.compare()->playing : state_.playback.until.has_value());
}

void Session::advance(float seconds) {
  seconds *= state_.settings.speed;
  presenting::advance_gains(state_, seconds);
  map_actions::advance(state_, seconds);
  if (has_stop_model(state_, results_)) guide::advance(state_, seconds);
  write_on(seconds);
  if (Compare* compare = state_.scene.compare(); compare != nullptr && compare->playing) {
    compare->time = std::min(1.0F, compare->time + seconds / kSecondsThroughTraining);
    compare->playing = compare->time < 1;
  }
  if (!state_.playback.until) return;
  const Moment until = *state_.playback.until;
  const Moment next = state_.lesson->after(state_.scene.moment, seconds, until);
  actions::set_moment(state_, next);
  if (next == until) state_.playback.until.reset();
}

void Session::write_on(float seconds) {
  constexpr float kSecondsPerToken = 0.6F;
  if (!state_.playback.writing) return;
  *state_.playback.writing += seconds;
  if (!results_.run || !results_.run.error.empty()) return state_.playback.writing.reset();
  if (*state_.playback.writing < kSecondsPerToken || !results_.run.is_current() ||
      results_.run->input != state_.scene.inputs.input)
    return;
  state_.playback.writing.reset();
  if (!actions::can_write_on(*results_.run)) return;
  actions::append_token(*results_.run, results_.run->prediction.top[0].id).edit(state_);
  state_.playback.writing = 0;
}

void Session::follow_language() {
  const std::string wanted =
      state_.settings.language.empty() ? state_.window.system_language : state_.settings.language;
  if (wanted.empty() || wanted == state_.words().language) return;
  try {
    if (const auto files = host_.translation(wanted))
      state_.lesson = Lesson::reworded(state_.lesson, state_.words().translated(wanted, *files));
  } catch (const Error& error) {
    state_.show_error(error.what());
    if (std::exchange(state_.settings.language, "").empty()) state_.window.system_language.clear();
  }
}

void Session::update() {
  has_news_ = false;
  follow_language();
  // An event changes what the jobs should do, as when a model has opened. A few passes always settle that.
  constexpr int kMostPasses = 8;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    if (handle(loader_.update(state_, results_))) continue;
    update_run();
    if (results_.run)
      results_.prompts =
          state_.scene.inputs.prompts ? state_.scene.inputs.prompts : usual_prompts(*results_.run->model);
    measurer_.update(state_, results_);
    if (!handle(suggestions(state_, results_)) && !handle(lab_.update(state_, results_))) break;
  }
  results_.can_undo = history_.can_undo();
  results_.can_redo = history_.can_redo();
}

lab::PromptsPtr Session::usual_prompts(const Model& model) {
  if (!model.sandbox || model.speaks_language() || sandbox::skills_of(model).empty())
    return default_prompts_.at(static_cast<std::size_t>(lab::reader_of(model)));
  if (unseen_prompts_.first != model.sandbox->recipe.task)
    unseen_prompts_ = {model.sandbox->recipe.task, lab::unseen_prompts(model)};
  return unseen_prompts_.second;
}

bool Session::handle(const Events& events) {
  for (const Event& event : events) {
    const auto* opened = std::get_if<ModelOpened>(&event);
    const bool changes_model = opened != nullptr && opened->source != state_.scene.inputs.model.source;
    const bool brings_edits = std::holds_alternative<EditReady>(event) ||
                              std::holds_alternative<SteeringFound>(event) ||
                              (std::holds_alternative<FitAdvanced>(event) && !state_.window.fit);
    if (changes_model || brings_edits) history_.remember(Document::of(state_));
    apply_event(event, results_, state_);
  }
  return !events.empty();
}

void Session::update_run() {
  const ModelPtr& model = results_.model.model;
  results_.run.pending = true;
  if (!model || model->name != state_.scene.inputs.model.source) return results_.run.error.clear();

  actions::fit_to_model(state_, *model);
  const bool is_the_chosen_model = !state_.scene.inputs.model.is_sandbox() ||
                                   (model->sandbox && model->sandbox->recipe == state_.scene.inputs.model.recipe);
  if (is_the_chosen_model) apply_dampings(state_, model->config());
  const RunRequest request = request_for(model, state_.scene);
  if (is_the_chosen_model && request.interventions != state_.scene.inputs.interventions) {
    state_.show_error(error_of([&] { state_.scene.inputs.interventions.check(model->config()); }));
    state_.scene.inputs.interventions = request.interventions;
  }
  const auto compute_run = [this, request](const Compute& compute, const auto& /*publish*/) {
    const std::shared_ptr<const Run> previous = run_.latest().value;
    Run run = make_run(request, compute, previous.get());
    if (request.wants_flow) add_flow(run, compute, previous.get());
    return run;
  };
  run_.want(request, compute_run, /*interrupt=*/run_.wanted().value_or(request).input != request.input);

  const auto result = run_.latest();
  if (result.value) results_.run.value = result.value;
  if (result.key) results_.run.error = result.key->model == model ? result.error : "";
  // The last result stands in for one that has failed, unless it is another model's.
  if (!results_.run.error.empty() && results_.run && results_.run->model->name != model->name)
    results_.run.value = nullptr;
  results_.run.pending = result.key != request;
}

bool Session::busy() const { return jobs_.busy() || has_news_; }

void Session::settle(const std::stop_token& stop) {
  update();
  while (busy()) {
    throw_if_cancelled(stop);
    if (jobs_.busy()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    update();
  }
}

}  // namespace llmx
