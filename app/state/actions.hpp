#pragma once

#include "app/drawing/action.hpp"
#include "app/state/examples.hpp"
#include "app/state/navigation.hpp"
#include "app/state/results.hpp"
#include "core/sandbox/head_roles.hpp"

namespace llmx {

/// The action that is one assignment, as in assign(&View::help, true).
template <class Part, class Value>
Action assign(Value Part::* field, const std::type_identity_t<Value>& value) {
  return [=](AppState& state) {
    Scene& scene = state.scene;
    std::get<Part&>(std::tie(scene.view, scene.inputs, scene.inputs.input, scene.lab, scene.lab.setup,
                             scene.lab.sweep(), state.settings, state.window, state.window.files, state.work,
                             state.presentation, state.deck)).*
        field = value;
  };
}

/// The edits that take more than one assignment.
namespace actions {

// Gains
void set_gain(AppState& state, const HeadId& head, float gain);
void set_site_gain(AppState& state, const Site& site, float gain);
/// Of heads and of all other sites, and any steering.
void reset_gains(AppState& state);
void toggle_mute(AppState& state, const HeadId& head);
/// Mutes the other heads of its layer, or brings them back.
void toggle_solo(AppState& state, const HeadId& head, int heads);
bool is_solo(const Interventions& interventions, const HeadId& head, int heads);

// Selection and text
void select(AppState& state, const HeadId& head);
/// `layer` counts all of the model's layers.
void show_layer(AppState& state, int layer);
/// Also brings up a sentence that shows what a sandbox head is for.
Action choose_head(const HeadId& head, const sandbox::HeadRole* role);
void enlarge(AppState& state, const TensorRef& matrix);
void demonstrate(AppState& state, const sandbox::HeadRole& role, int skill);
void set_text(AppState& state, std::string text, TextOrigin origin);
/// Replaces the word that holds token `at` of the text.
Action swap_word(const Run& run, std::size_t at, const std::string& word);
/// Takes a predicted token up: after the text, after what the decoder has written, or in the mask's place. Nothing for
/// a label.
Action append_token(const Run& run, TokenId id);
/// Whether an encoder-decoder has more to write.
bool can_write_on(const Run& run);

/// The Lab's, or null for those that suit the model. A shipped set brings its own metric, and takes it along.
void replace_prompts(AppState& state, const lab::PromptsPtr& prompts);

// Models
/// Off the guided path, whose stops have their own. The scene changes to it once it has loaded.
void open_source(AppState& state, const std::string& source);
void change_model(AppState& state, const std::string& source, bool speaks_sandbox);
void change_revision(AppState& state, const std::string& revision);
/// Settles what had to wait for the model: which stack the chosen layer is in, and which example stands in.
void fit_to_model(AppState& state, const Model& model);
void give_up_opening(AppState& state, const Results& results);
/// Keeps d_k in step and in range, and resets the gains with a notice.
void resize(AppState& state, sandbox::Recipe recipe);
void adopt_recipe(AppState& state, const sandbox::Recipe& recipe);
void apply_preset(AppState& state, const Preset& preset);
/// Trains a sandbox of the task's usual sizes, on the page that shows its training.
void teach(AppState& state, const sandbox::Task& task);
/// Of a training that was stopped.
void train_on(AppState& state);

void toggle_code(AppState& state);
void scale_text(AppState& state, int direction);

// Time
void seek(AppState& state, Moment moment);
/// Without stopping what plays.
void set_moment(AppState& state, Moment moment);
/// Plays its first beat.
void open_step(AppState& state, int step);
/// Plays it from its start.
void open_beat(AppState& state, const Moment& beat);
void toggle_play(AppState& state);
void next_beat(AppState& state);
void previous_beat(AppState& state);

}  // namespace actions
}  // namespace llmx
