#pragma once

#include <string_view>
#include <vector>
#include "app/measurements/of_lab.hpp"
#include "app/state/actions.hpp"
#include "app/views/parts/arithmetic.hpp"
#include "app/widgets/forms.hpp"
#include "app/widgets/widgets.hpp"
#include "core/model/config.hpp"

namespace llmx {

/// What the pointer rests on.
struct Pointing {
  std::string term;
  std::optional<Index> token;

  bool operator==(const Pointing&) const = default;
};

/// Who the picture is for. A room and a slide get fewer things, larger.
enum class Audience : std::uint8_t { single_user, room, print };

/// What the author of an exported figure has chosen.
struct FigureStyle {
  std::string title = {};           // plain; the usual one, if empty
  std::optional<float> range = {};  // the value at which the colours are full
};

/// All that a screen is drawn from. The same context always gives the same drawing.
struct Context {
  const AppState& state;
  const Results& results;
  Pointing pointing = {};
  /// Of the cell that is being inspected.
  const Arithmetic* arithmetic = nullptr;

  Audience audience = Audience::single_user;
  /// Markup that takes the place of the beat's caption.
  std::string own_caption = {};

  /// Not in an exported figure, whose reader has chosen nothing.
  bool marks_choice = true;
  /// The one of the Lab's figures that fills the stage, if any.
  std::string lone_figure = {};
  FigureStyle figure_style = {};
  /// On a page for students: the prediction answers a question that another page asks.
  bool withholds_prediction = false;

  const Scene& scene = state.scene;

  const Lesson& lesson() const { return *state.lesson; }
  const Words& words() const { return state.words(); }
  operator const Words&() const { return words(); }
  FieldFocus field_focus() const {
    return {state.window.editing, [](AppState& edited) -> std::string& { return edited.window.editing; },
            state.window.caret, [](AppState& edited) -> std::optional<std::size_t>& { return edited.window.caret; }};
  }
  bool is_lean() const { return audience != Audience::single_user; }
  /// From a room that is to guess the prediction.
  bool hides_results() const { return withholds_prediction || (is_lean() && state.presentation.hides_results()); }

  // The rest need results.run.
  const Run& run() const { return *results.run; }
  const Config& config() const { return run().config(); }
  const LayerConfig& layer_config() const { return run().layer_config(); }
  std::vector<sandbox::SkillInfo> skills() const { return sandbox::skills_of(*run().model); }
  HeadId head() const { return run().head_id(run().head); }
  /// The token being followed. With the mask off, step 4 starts from the middle, since the last has nothing to peek at.
  Index token() const {
    if (scene.shows_map()) return run().followed(scene.inputs.token);
    const bool peeks =
        !scene.inputs.token && scene.moment.step == kAttentionStep && config().is_causal(run().layer) && !run().masks();
    return peeks ? run().length() / 2 : run().followed(scene.inputs.token, is_about_words(scene.moment.step));
  }
  /// The same, unless the pointer rests on another.
  Index pointed_token() const { return std::min(pointing.token.value_or(token()), run().length() - 1); }
  std::string token_text(Index at) const { return literal(run().tokens[at].label); }
  std::string quoted_token(Index at) const { return in_quotes(run().tokens[at].label); }
  std::string key_text(Index at) const { return literal(run().keys[at].label); }
  /// What a logit stands for.
  std::string word(TokenId id) const { return output_label(run().model->vocabulary, id); }
  /// "2" in a model of one layer, otherwise "9.6".
  std::string head_name(const HeadId& id) const { return config().depth() > 1 ? id.name() : std::to_string(id.index); }

  /// A lesson entry in the wording that is true of this layer, with the model's sizes and `values` filled in.
  std::string say(const std::string& key, Values values = {}) const;
  std::string count(std::int64_t amount, const std::string& noun) const { return words().count(amount, noun); }
  /// The same for an entry that the lesson may lack, such as the words of a new experiment.
  std::string say_or(const std::string& key, std::string_view otherwise) const {
    return words().has(key) ? say(key) : literal(otherwise);
  }
  /// The same for an entry that says that a measurement is on its way, which is untrue once it has failed.
  std::string say_waiting(const std::string& key, Values values = {}) const {
    return say(results.measurement_error.empty() ? key : "common.unmeasured", std::move(values));
  }
};

template <class Part>
Scroll scroll_of(const Part& part, float Part::* field) {
  return {part.*field, [field](float to) { return assign(field, to); }};
}

/// Its label is that entry, and its tooltip the entry ".about" under it. It may lack either.
Button button_for(const Words& say, const std::string& key, Action action = {}, Icon icon = Icon::none);

inline Button close_button(const Words& say, const std::string& key, Action action) {
  return button_for(say, key, std::move(action), Icon::close).styled(Button::Look::plain);
}
/// For what is typed into a menu: an Error that `read` throws becomes a notice.
std::function<Action(const std::string&)> showing_errors(std::function<Action(const std::string&)> read);

inline std::string skill_title(const Context& context, int skill) {
  return context.words()(std::string("labels.skill.") + context.skills().at(skill).name);
}
std::string activation_title(Activation activation);

/// What sets a layer apart from GPT-2's, most particular first. A lesson entry "key@trait" stands in for "key" where
/// the layer has that trait. docs/lesson-text.md lists them.
std::vector<std::string_view> traits_of(const Config& config, int layer);

}  // namespace llmx
