#pragma once

#include "app/state/deck.hpp"
#include "app/views/context.hpp"

namespace llmx {

/// The layout is 540 units high, so that the smallest text has 24 pixels at 1080 lines, and at least 720 wide.
constexpr Vec2 kSmallestRoom{720, 540};
float presenter_scale(Vec2 pixels);

/// What the room sees: a title, the stage with one caption, and the strip.
void draw_presenter(Canvas& canvas, Context context, const Rect& screen);

/// The deck's caption, or the question that is open, in place of the lesson's.
Context with_deck_caption(Context context);

/// It fills a screen that is 540 units high. False if some of its text is cut off.
bool draw_plain_slide(Canvas& canvas, const Slide& slide, const Rect& screen);
/// Whether all of its text shows on the narrowest screen.
bool fits_any_screen(const Canvas& like, const Slide& slide);
/// In plain words, for each formula in its title or text that is shown as its source.
std::vector<std::string> formula_mistakes_on(const Slide& slide);
/// The overview, which fills the screen, or the box for a scene's number.
void draw_scene_choice(Canvas& canvas, const AppState& state, const SceneChoice& choice, const Rect& screen);

struct Nib {
  Color color;
  float width;
};
Nib nib_of(bool highlights);
/// The strokes and, while the pen or the highlighter is in hand, a control over the whole screen that adds to them.
void draw_marks(Canvas& canvas, const Presentation& presentation, const Rect& screen);

/// The text, the prediction and the skills: as a column if `area` is tall, and otherwise as a row.
void draw_strip(Canvas& canvas, const Context& context, Rect area);

/// The spotlight, the zoom or a nib, at the pointer. What is under the pointer stays there, so clicks still land.
Drawing with_pointer_aid(Drawing drawing, PointerAid aid, Vec2 pointer, Vec2 size);

/// What the lecturer sees. `next` is the picture of the scene after this one, if there is one, of kPreviewSize.
constexpr Vec2 kPreviewSize{960, 540};
Drawing draw_notes(const Context& context, Canvas canvas, Vec2 size, double seconds, std::optional<Drawing> next);

/// The title of the beat or the comparison, as markup.
std::string lesson_title(const Context& context);
/// As markup, cut after that many bytes.
std::string slide_title(const Slide& slide, std::size_t bytes);
/// In plain words.
std::string cue_summary(const Words& say, const Cue& cue, const Lesson& lesson);

}  // namespace llmx
