#include "app/state/guide.hpp"
#include "app/views/guide/guide.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {

void draw_first_screen(Canvas& canvas, const Context& context, Rect area) {
  const bool is_wide = area.w >= 640;
  area = area.inset(kGap, is_wide && area.h > 600 ? 24 : kGap).at_most(1000, 860);
  const TextStyle style = as(Role::heading, bold(is_wide ? kDisplayText : kHeadingText, Align::centre));
  canvas.take_paragraph("lesson/title", area, kGap, context.say("path.start.title"), style);
  take_gloss(canvas, context, area, Align::centre);

  const int stop = context.state.guide.stop;
  const bool is_on_path = context.lesson().stops().at(stop).course == kCourses.front();
  const auto real_model = [](AppState& state) {
    actions::seek(state, {});
    actions::open_source(state, kKnownModels[0].id);
  };
  const Rect buttons = area.take_bottom(is_wide ? kTouchSize + 4 : 2 * kTouchSize + kGap, kGap).at_most(700, INFINITY);
  const auto place = [&](int index) {
    if (is_wide) return buttons.column(index, 3, kMargin);
    const Rect row = buttons.inset(kGap, 0).row(std::min(index, 1), 2, kGap);
    return index == 0 ? row : row.column(index - 1, 2, kGap);
  };
  draw_stage(canvas, context, area);
  draw_button(canvas, "guide/continue", place(0),
              {.label = context.say(
                   stop <= 1 ? "path.start.begin" : (is_on_path ? "path.start.resume" : "path.start.resume_course"),
                   {{"number", stop}}),
               .action = Action(guide::go_to, std::max(1, stop)),
               .look = Button::Look::filled,
               .size = kLargeText});
  draw_button(canvas, "guide/courses", place(1),
              button_for(context, "path.start.courses", Action(guide::open, "courses"))
                  .styled(Button::Look::outlined, kLargeText));
  draw_button(canvas, "guide/real-model", place(2),
              button_for(context, "path.start.real_model", real_model).styled(Button::Look::outlined, kLargeText));
}

}  // namespace llmx
