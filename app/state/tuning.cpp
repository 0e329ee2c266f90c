#include "app/state/tuning.hpp"

#include "app/state/actions.hpp"
#include "app/state/chat.hpp"

namespace llmx::tuning {
namespace {

lab::Setup setup_for(AppState& state, const lab::PromptsPtr& prompts) {
  Inputs& inputs = state.scene.inputs;
  if (inputs.input.origin == TextOrigin::opening) inputs.input.origin = TextOrigin::listed;
  lab::Setup setup{.prompts = prompts, .bos = inputs.input.bos, .interventions = inputs.interventions};
  std::erase_if(setup.interventions.edits, std::not_fn(&Edit::suits_any_text));
  return setup;
}

}  // namespace

void steer(AppState& state, const lab::PromptsPtr& pairs) {
  lab::Setup setup = setup_for(state, pairs);
  std::erase_if(setup.interventions.edits, std::mem_fn(&Edit::is_steering));
  state.work.steering = std::move(setup);
}

void steer_by_example(AppState& state, const lab::SteeringExample& example) {
  const Input& input = state.scene.inputs.input;
  if (example.is_chat && !input.chat) chat::begin(state, {});
  if (!example.is_chat && !input.chat && input.origin != TextOrigin::user)
    actions::set_text(state, example.unseen, TextOrigin::listed);
  steer(state, lab::example_pairs(example));
}

void take_steering(AppState& state, const lab::Steering& steering) {
  const std::optional<lab::Setup> setup = std::exchange(state.work.steering, std::nullopt);
  if (!setup) return;
  std::vector<Edit>& edits = state.scene.inputs.interventions.edits;
  std::erase_if(edits, std::mem_fn(&Edit::is_steering));
  append(edits, steering.edits_at(steering.strength));
  state.window.steered_by = setup->prompts;
  state.scene.view.reply_word.reset();
}

void set_strength(AppState& state, float strength) {
  for (Edit& edit : state.scene.inputs.interventions.edits) {
    if (edit.is_steering()) edit.scale = std::round(std::clamp(strength, -kMaxStrength, kMaxStrength) * 10) / 10;
  }
  state.scene.view.reply_word.reset();
}

void fit(AppState& state, const lab::PromptsPtr& prompts, bool to_wrong) {
  // The last fit's gains make way for the new ones.
  if (const auto last = std::exchange(state.window.fit, nullptr)) {
    for (const auto& [head, gain] : last->gains) state.scene.inputs.interventions.set_gain(head, 1);
  }
  lab::PromptSet set = *prompts;
  const std::map<std::string, std::string> rivals = {{"answer", "wrong"},       {"wrong", "answer"},
                                                     {"answer_id", "wrong_id"}, {"wrong_id", "answer_id"},
                                                     {"good", "bad"},           {"bad", "good"}};
  for (std::string& column : set.table.columns)
    column = to_wrong && rivals.contains(column) ? rivals.at(column) : column;
  lab::Setup setup = setup_for(state, share(std::move(set)));
  if (lab::has_gradient(state.scene.lab.setup.metric)) setup.metric = state.scene.lab.setup.metric;
  state.work.fitting = std::move(setup);
  const bool shows_own_text = state.scene.inputs.input.origin == TextOrigin::user;
  if (!shows_own_text && !prompts->table.rows.empty()) chat::read_prompt(state, prompts->text_of(0));
}

void take_step(AppState& state, const std::shared_ptr<const lab::Fit>& step) {
  if (!state.work.fitting) return;
  const Interventions& start = state.work.fitting->interventions;
  Interventions& now = state.scene.inputs.interventions;
  if (now.gains() != (state.window.fit ? state.window.fit->applied_to(start) : start).gains())
    return state.work.fitting.reset();
  now = step->applied_to(now);
  state.window.fit = step;
  if (step->is_done()) state.work.fitting.reset();
}

void stop(AppState& state) {
  state.work.steering.reset();
  state.work.fitting.reset();
  state.window.steered_by = nullptr;
  state.window.fit = nullptr;
}

}  // namespace llmx::tuning
