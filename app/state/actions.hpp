#pragma once

#include <functional>

#include "app/state/examples.hpp"
#include "app/state/results.hpp"

namespace llmx {

/// What a widget, a menu item or a key asks for.
struct Action {
  enum class History : std::uint8_t { none, undo, redo };

  std::function<void(Scene&)> edit;
  History history = History::none;

  Action() = default;
  Action(History direction) : history(direction) {}
  template <std::invocable<Scene&> Edit>
  Action(Edit function) : edit(std::move(function)) {}

  explicit operator bool() const { return edit || history != History::none; }
};

/// The edits that take more than one assignment.
namespace actions {

// Gains
void set_gain(Scene& scene, const HeadId& head, float gain);
void toggle_mute(Scene& scene, const HeadId& head);
/// Mutes the other heads of its layer, or brings them back.
void toggle_solo(Scene& scene, const HeadId& head, int heads);
bool is_solo(const Interventions& interventions, const HeadId& head, int heads);

// Selection and text
void select(Scene& scene, const HeadId& head);
/// `layer` counts all of the model's layers.
void show_layer(Scene& scene, int layer);
/// Also brings up a sentence that shows what a sandbox head is for.
Action choose_head(const Results& results, const HeadId& head);
void enlarge(Scene& scene, const TensorRef& matrix);
void demonstrate(Scene& scene, const lab::HeadRole& role, int skill);
void set_text(Scene& scene, std::string text, TextOrigin origin);
/// Replaces the word that holds token `at` of the text.
Action swap_word(const Run& run, std::size_t at, const std::string& word);
/// Takes a predicted token up: after the text, after what the decoder has written, or in the mask's place. Nothing for
/// a label.
Action append_token(const Run& run, TokenId id);
/// Whether an encoder-decoder has more to write.
bool can_write_on(const Run& run);

/// The Lab's, or null for those that suit the model. A shipped set brings its own metric, and takes it along.
void replace_prompts(Scene& scene, const lab::PromptsPtr& prompts);

// Models
void change_model(Scene& scene, const std::string& source, bool speaks_sandbox);
/// Settles what had to wait for the model: which stack the chosen layer is in, and which example stands in.
void fit_to_model(Scene& scene, const Model& model);
void give_up_opening(Scene& scene, const Results& results);
/// Keeps d_k in step and in range, and resets the gains with a notice.
void resize(Scene& scene, sandbox::Recipe recipe);
void adopt_recipe(Scene& scene, const sandbox::Recipe& recipe);
void apply_preset(Scene& scene, const Preset& preset);

void toggle_code(Scene& scene);
void scale_text(Scene& scene, int direction);

// Time
void seek(Scene& scene, Moment moment);
/// Plays its first beat.
void open_step(Scene& scene, int step);
void toggle_play(Scene& scene);
void next_beat(Scene& scene);
void previous_beat(Scene& scene);

}  // namespace actions
}  // namespace llmx
