#pragma once

#include "app/state/app_state.hpp"
#include "app/state/model_bundle.hpp"

namespace llmx {

/// What is on screen, with the model pinned and without what only passes, such as an open help screen.
Scene capture(const AppState& state, const Results& results);
/// The model and the comparison on screen, if they are finished.
ModelBundle models_on_screen(const Results& results);

}  // namespace llmx
