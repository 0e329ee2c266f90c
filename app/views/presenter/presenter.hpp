#pragma once

#include "app/state/deck.hpp"
#include "app/views/context.hpp"

namespace llmx {

/// The layout is 540 units high, so that the smallest text has 24 pixels at 1080 lines, and at least 720 wide.
float presenter_scale(Vec2 pixels);

/// What the room sees: a title, the stage with one caption, and the strip.
void draw_presenter(Canvas& canvas, Context context, const Rect& screen);

/// The text, the prediction and the skills: as a column if `area` is tall, and otherwise as a row.
void draw_strip(Canvas& canvas, const Context& context, Rect area);

/// The spotlight or the zoom, at the pointer. What is under the pointer stays there, so clicks still land.
Drawing with_pointer_aid(Drawing drawing, PointerAid aid, Vec2 pointer, Vec2 size);

/// What the lecturer sees. `next` is the picture of the scene after this one, if there is one, of kPreviewSize.
constexpr Vec2 kPreviewSize{960, 540};
Drawing draw_notes(const Context& context, Canvas canvas, Vec2 size, double seconds, std::optional<Drawing> next);

/// The title of the beat or the comparison, as markup.
std::string lesson_title(const Context& context);
/// In plain words.
std::string cue_summary(const Cue& cue, const Lesson& lesson);

}  // namespace llmx
