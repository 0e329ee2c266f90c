#pragma once

#include "app/views/context.hpp"
#include "app/views/parts/stage.hpp"
#include "app/widgets/widgets.hpp"

namespace llmx {

/// The row above a picture: what is shown on the left, and what to try on the right.
class Toolbar {
 public:
  /// Cuts its room off the top of the stage.
  explicit Toolbar(Stage& stage) : stage_(stage), row_(stage.area.take_top(26, 12)) {}

  Toolbar& layers();
  Toolbar& heads();
  Toolbar& model_switch(bool Switches::* field);
  Toolbar& toggle(const std::string& id, const std::string& label, bool is_on, const Action& action,
                  const std::string& tooltip = "");
  Toolbar& button(const std::string& id, const Button& button);

 private:
  Stage& stage_;
  Rect row_;
};

/// For a step that has more to show on several blocks.
Button deeper_preset_button(const Words& say);

/// "‹ Layer 3 ›", cut off the left of `row`, after a choice of stack where there are several. Nothing if there is no
/// choice.
void take_layer_picker(Canvas& canvas, const Context& context, Rect& row);
void take_head_picker(Canvas& canvas, const Context& context, Rect& row);

Action set_training(Training training);
/// For an untrained sandbox. It says what training will cost, as far as that is known.
Button train_button(const Context& context);

}  // namespace llmx
