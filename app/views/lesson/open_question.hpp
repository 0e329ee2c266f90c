#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx {

/// Whether the scene's picture shows the prediction, or numbers from which it can be read.
bool gives_prediction_away(const Context& context);
/// What stands in place of such a picture while the room guesses: the text, and a blank.
void draw_open_question(Stage& stage);

}  // namespace llmx
