#pragma once

#include "app/views/lesson/steps.hpp"
#include "app/views/parts/large_picture.hpp"
#include "app/views/parts/stage.hpp"

/// The side beats. Each is in its step's folder.
namespace llmx::side_beats {

void training(Stage& stage, float t);
void word_plane(Stage& stage, float t);
void query_arrows(Stage& stage, float t);
void links(Stage& stage, float t);
void why_heads(Stage& stage, float t);
void votes(Stage& stage, float t);
void writing(Stage& stage, float t);
void directions(Stage& stage, float t);
void steering(Stage& stage, float t);

}  // namespace llmx::side_beats

/// The beats of step 4 that have files of their own.
namespace llmx::step4 {

void three_views(Stage& stage, float t);
void overview(Stage& stage, float t);
void all_heads(Stage& stage, float t);

}  // namespace llmx::step4

/// The beats of step 5 that have files of their own.
namespace llmx::step5 {

void sum(Stage& stage, float t);
void without_projection(Stage& stage, float t);
void cost(Stage& stage, float t);

constexpr float kTokenRoom = 64;

/// Concat × W^O = output. W^O is what this is about, so it is drawn larger than the other two.
struct ProjectionPlaces {
  /// The captions go below `area`.
  ProjectionPlaces(const Stage& stage, Rect area);

  Rect concat, weights, controls, output;
  std::array<float, 3> caption_widths{};
};

}  // namespace llmx::step5
