#pragma once

#include "app/views/parts/stage.hpp"

/// Learn: the first screen, and the guided path with one idea to a stop.
namespace llmx {

/// The first screen, and then each stop of the first course.
std::vector<Page> guided_path();

// Both fill all of the screen under the top bar. The second draws any stop.
void draw_first_screen(Canvas& canvas, const Context& context, Rect area);
void draw_guide(Canvas& canvas, const Context& context, const Page& stop, Rect area);

/// Whether a stop's real model is not on this computer. The stop then offers it, in place of its picture.
inline bool offers_model(const Context& context) {
  return context.scene.stop() && !context.state.deck.current && context.results.loading.is_absent;
}
void draw_model_offer(Canvas& canvas, const Context& context, Rect area);

/// The stop's picture, or what its model still lacks.
void draw_stop_picture(Stage& stage, const Page& stop, float t);
/// The stop before, if this one's picture can grow out of it.
const Page* stop_to_grow_from(const Context& context);

/// The stop's title, words, formula and question, from the top of `area` and however far that goes. Gives the height.
float draw_narration(Canvas& canvas, const Context& context, const Page& stop, Rect area);
/// The part of the path, and the model.
void draw_stop_heading(Canvas& canvas, const Context& context, const Page& stop, const Rect& row);

}  // namespace llmx

/// The pictures that only the path has. Each is drawn on a board.
namespace llmx::stop_pictures {

// About heads
void scale(Stage& stage, float t);
void averages(Stage& stage, float t);
void sizes(Stage& stage, float t);

// Of a trained model
void head_votes(Stage& stage, float t);
void writing(Stage& stage, float t);
void norm(Stage& stage, float t);
void blocks(Stage& stage, float t);
void recap(Stage& stage, float t);

}  // namespace llmx::stop_pictures
