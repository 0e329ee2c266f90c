#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx {

/// A fixed picture is laid out for this size, with no text under kPictureText, and then scaled to the stage.
constexpr Vec2 kPictureSize{800, 470};
constexpr float kPictureText = 13;

/// In the middle of the stage, as large as fits.
void draw_fixed_picture(Stage& stage, DrawPicture picture, float t);

/// The same as a function that a beat or a stop can list.
template <DrawPicture picture>
void fixed(Stage& stage, float t) {
  draw_fixed_picture(stage, picture, t);
}

inline TextStyle picture_note(const Stage& stage, Align align = Align::left) {
  return {kPictureText, stage.theme.muted, align};
}

/// "+0.86", "−1" or "0": with its sign, and with decimals only where it has any.
std::string signed_number(float value, int decimals = 2);
/// The same with no plus sign.
std::string brief_number(float value, int decimals = 2);

/// A head's slider, with its gain at the right.
void draw_gain_row(Stage& stage, const HeadId& head, Rect row);
/// "Head 2" in its colour. Gives its bounds.
Rect draw_head_name(Stage& stage, const std::string& id, const HeadId& head, Vec2 left, float size = 15);

}  // namespace llmx
