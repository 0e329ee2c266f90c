#pragma once

#include "app/story/parts/stage.hpp"

namespace llmx {

/// The stage at any moment of the lesson, with its caption at the bottom of `area`.
Drawing draw_moment(const Context& context, const Canvas& like, const Rect& area, Moment moment);
/// Whatever the scene has on the stage: that, an enlarged matrix, a comparison or a page of the Lab.
Drawing draw_stage_picture(const Context& context, const Canvas& like, Rect area);

/// Whether the beat is about a prediction that this model does not make.
bool lacks_output(const Config& config, Moment moment);

/// -1 for the input of the shown stack, and then the last layer of each of its blocks.
std::vector<int> stream_places(const Run& run);

/// One matrix over the whole stage, to zoom and pan.
void draw_enlargement(Stage& stage, const Enlargement& enlargement);
void draw_comparison(Stage& stage, const Compare& state);

// The steps, in order.
std::vector<Beat> prologue_beats();
std::vector<Beat> token_beats();
std::vector<Beat> embedding_beats();
std::vector<Beat> position_beats();
std::vector<Beat> attention_beats();
std::vector<Beat> mixing_beats();
std::vector<Beat> feed_forward_beats();
std::vector<Beat> residual_beats();
std::vector<Beat> prediction_beats();

// Beats that have files of their own.
namespace step4 {
void three_views(Stage& stage, float t);
void overview(Stage& stage, float t);
void all_heads(Stage& stage, float t);
}  // namespace step4

namespace step5 {
void sum(Stage& stage, float t);
void without_projection(Stage& stage, float t);
void cost(Stage& stage, float t);
}  // namespace step5

}  // namespace llmx
