#include "app/state/guide.hpp"
#include "app/views/guide/guide.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {

void draw_first_screen(Canvas& canvas, const Context& context, Rect area) {
  const bool is_wide = area.w >= 640;
  area = area.inset(kGap, is_wide && area.h > 600 ? 24 : kGap).at_most(1000, 860);
  const TextStyle style = as(Role::heading, bold(is_wide ? kDisplayText : kHeadingText, Align::centre));
  canvas.take_paragraph("lesson/title", area, kGap, context.say("path.start.title"), style);

  const int stop = context.state.guide.stop;
  const auto real_model = [](AppState& state) {
    actions::seek(state, {});
    actions::open_source(state, kKnownModels[0].id);
  };
  const Rect buttons = area.take_bottom(is_wide ? kTouchSize + 4 : 2 * kTouchSize + kGap, kGap).at_most(520, INFINITY);
  const auto place = [&](int index) {
    return is_wide ? buttons.column(index, 2, kMargin) : buttons.inset(kGap, 0).row(index, 2, kGap);
  };
  draw_stage(canvas, context, area);
  draw_button(canvas, "guide/continue", place(0),
              {.label = context.say(stop > 1 ? "path.start.resume" : "path.start.begin", {{"number", stop}}),
               .action = Action(guide::go_to, std::max(1, stop)),
               .look = Button::Look::filled,
               .size = kLargeText});
  draw_button(canvas, "guide/real-model", place(1),
              button_for(context, "path.start.real_model", real_model).styled(Button::Look::outlined, kLargeText));
}

}  // namespace llmx
