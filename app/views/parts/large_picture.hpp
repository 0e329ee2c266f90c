#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx {

/// A large picture has few things, and no text under kPictureText. Its type is as large as leaves it one of these
/// rooms, and it lays itself out in the area that it then has.
constexpr Vec2 kWideRoom{800, 470}, kTallRoom{480, 840};
constexpr float kPictureText = 13;

void draw_large_picture(Stage& stage, DrawPicture picture, float t);

/// The same as a function that a beat or a stop can list.
template <DrawPicture picture>
void large(Stage& stage, float t) {
  draw_large_picture(stage, picture, t);
}

inline bool is_narrow(const Stage& stage) { return stage.area.w < kWideRoom.x; }

/// Places blocks from left to right, and goes on below where its area is too narrow.
class WrappedRow {
 public:
  explicit WrappedRow(const Rect& area) : area_(area), line_{area.x, area.y} {}
  /// Gives the block's upper left corner.
  Vec2 take(Vec2 size);

 private:
  Rect area_, line_;
};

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
