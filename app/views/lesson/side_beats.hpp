#pragma once

#include "app/views/parts/large_picture.hpp"

/// The side beats, which the guided path shows too. Each is a large picture, in its step's folder.
namespace llmx::side_beats {

void word_plane(Stage& stage, float t);
void query_arrows(Stage& stage, float t);
void links(Stage& stage, float t);
void why_heads(Stage& stage, float t);
void votes(Stage& stage, float t);
/// The same without the sum, as the guided path first shows it.
void head_votes(Stage& stage, float t);
void writing(Stage& stage, float t);

}  // namespace llmx::side_beats
