#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx {

/// A large picture has few things, and no text under kNoteText. Its type is as large as leaves it one of these
/// rooms, and it lays itself out in the area that it then has.
constexpr Vec2 kWideRoom{800, 470}, kTallRoom{480, 840};

void draw_large_picture(Stage& stage, DrawPicture picture, float t);
/// Laid out in that size, and then magnified to the middle of the stage.
void draw_magnified(Stage& stage, DrawPicture picture, float t, Vec2 size, float factor);

/// The same as a function that a beat or a stop can list.
template <DrawPicture picture>
void large(Stage& stage, float t) {
  draw_large_picture(stage, picture, t);
}

inline bool is_narrow(const Stage& stage) { return stage.area.w < kWideRoom.x; }

inline TextStyle picture_note(const Stage& stage, Align align = Align::left) {
  return {kNoteText, stage.theme.muted, align};
}

/// "+0.86", "−1" or "0": with its sign, and with decimals only where it has any.
std::string signed_number(float value, int decimals = 2);
/// The same with no plus sign.
std::string brief_number(float value, int decimals = 2);

/// A head's slider, with its gain at the right.
void draw_gain_row(Stage& stage, const HeadId& head, Rect row);
/// "Head 2" in its colour. Gives its bounds.
Rect draw_head_name(Stage& stage, const std::string& id, const HeadId& head, Vec2 left, float size = kBodyText);
/// Both in one row, for a model of one layer.
void draw_named_gain_row(Stage& stage, int head, Rect row);

}  // namespace llmx
