#pragma once

#include "app/views/lab/lab.hpp"

namespace llmx {

/// Cuts labelled menus off the top of the Lab's left panel. A menu's name gives its id, and in lower case its entry of
/// experiments.txt, under which are those of its choices.
struct Form {
  Canvas& canvas;
  const Context& context;
  Rect area;
  float pitch = 34;  // of its rows
  const LabView& view = context.scene.lab;

  std::string say(const std::string& key, Values values = {}) const { return context.say(key, std::move(values)); }

  void menu(const std::string& name, const std::string& value, const std::function<Menu()>& items);

  /// `field` gives the setting in a LabView.
  template <class Field, std::size_t Count>
  void choice(const char* name, Field field, const std::array<std::string_view, Count>& names) {
    const auto now = std::invoke(field, view);
    const auto set = [field](LabView& lab, std::size_t at) {
      std::invoke(field, lab) = static_cast<std::remove_const_t<decltype(now)>>(at);
    };
    choice(name, names, static_cast<std::size_t>(now), set);
  }
  void choice(const std::string& name, std::span<const std::string_view> names, std::size_t now,
              const std::function<void(LabView&, std::size_t)>& set);
  /// One of a kind's own.
  void setting(const std::string& kind, const lab::Setting& setting);

  /// A few usual values, or any typed one from 0 to `most`.
  void amount(const char* name, const std::string& value, std::vector<float> usual, float most,
              const std::function<void(AppState&, float)>& set);
  /// Some ready choices, or a typed list. An Error that `read` throws is shown to the user.
  void list(const std::string& name, const std::string& value, std::vector<MenuItem> ready, const std::string& hint,
            const std::function<Action(const std::string&, const Config&)>& read);
  void button(const char* id, const Button& look) { draw_button(canvas, id, take_row(), look); }
  /// As many of its sentences as there is room for.
  void explain(const std::string& markup);

  Rect take_row() { return area.take_top(std::min(28.0F, pitch - 3), pitch - std::min(28.0F, pitch - 3)); }
};

Action use_prompts(const lab::PromptsPtr& prompts);
/// The sets that suit the model, and the user's own.
std::function<Menu()> prompt_menu(const Context& context);
void add_prompt_menu(Form& form);
/// Only for a model that may or may not get one.
void add_begin_menu(Form& form);

/// It shows the metric that is measured, which for a set with no wrong answers is no difference.
void add_metric_menu(Form& form);

/// The chosen head, and its gain.
void add_head_menus(Form& form);
/// What stays ablated throughout, and with what.
void add_background_menus(Form& form);
/// A sweep's usual questions, each of which sets it up and runs it.
void add_question_menu(Form& form);
/// The tokens that are changed, and those that a knockout is from or that get noise.
void add_place_menus(Form& form, const lab::ExperimentSpec& spec);

void fill_for_experiment(Form& form);
void fill_for_replies(Form& form);

}  // namespace llmx
