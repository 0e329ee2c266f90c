#include "app/views/parts/training.hpp"

#include "core/sandbox/training.hpp"

namespace llmx {

Action set_training(Training training) {
  return [training](AppState& state) { state.scene.inputs.model.training = training; };
}

Button train_button(const Context& context) {
  constexpr double kBytesWorthNaming = 2e8;
  std::string label = context.say("labels.train");
  if (const auto& seconds = context.results.model.seconds_to_train) {
    label += context.say("labels.train_time", {{"time", duration(*seconds)}});
    if (const double bytes = sandbox::bytes_to_train(context.config()); bytes > kBytesWorthNaming)
      label += context.say("labels.train_memory", {{"size", number(bytes / 1e9, 1)}});
  }
  return {.label = label, .action = set_training(Training::requested), .look = Button::Look::filled, .size = 14};
}

}  // namespace llmx
