#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx {

/// The stage at any moment of the lesson, with its caption at the bottom of `area`.
Drawing draw_moment(const Context& context, const Canvas& like, const Rect& area, Moment moment);
/// Whatever the scene has on the stage: that, an enlarged matrix, a comparison or a page of the Lab.
Drawing draw_stage_picture(const Context& context, const Canvas& like, Rect area);

/// What the entries for the title and the text of this screen start with.
std::string narration_key(const Context& context);

/// Whether the beat is about a prediction that this model does not make.
bool lacks_output(const Context& context, Moment moment);

/// -1 for the input of the shown stack, and then the last layer of each of its blocks.
std::vector<int> stream_places(const Run& run);

/// One matrix over the whole stage, to zoom and pan.
void draw_enlargement(Stage& stage, const Enlargement& enlargement);
void draw_comparison(Stage& stage, const Compare& compare);

/// Whether the scene's picture shows the prediction, or numbers from which it can be read.
bool gives_prediction_away(const Context& context);
/// What stands in place of such a picture while the room guesses: the text, and a blank.
void draw_open_question(Stage& stage);

/// Whether that markup has the top word in quotes.
bool names_prediction(const Context& context, const std::string& markup);
/// Whether a later click of the scene asks the room a question. Until then, nothing may say what a change would do.
bool is_question_ahead(const Context& context);

}  // namespace llmx
