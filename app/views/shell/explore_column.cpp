// Explore on a narrow screen. The prediction and the buttons that go on stay in sight, and the rest scrolls.
#include "app/views/map/map.hpp"
#include "app/views/parts/reply.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

void draw_view_and_model(Canvas& canvas, const Context& context, const Rect& row) {
  draw_button(canvas, "views", row.column(0, 2, kGap), view_button(context));
  draw_button(canvas, "model", row.column(1, 2, kGap),
              model_button(context).styled(Button::Look::outlined, kLargeText));
}

void take_input(Canvas& canvas, const Context& context, Rect& area) {
  const Rect strip = area.take_top(52, kGap);
  if (context.results.run) draw_token_strip(canvas, context, strip);
  if (!context.scene.view.typing) {
    const Rect row = area.take_top(kTouchSize, kGap);
    draw_button(canvas, "type", row.column(0, 2, kGap),
                type_button(context).styled(Button::Look::outlined, kLargeText));
    draw_button(canvas, "examples", row.column(1, 2, kGap),
                examples_button(context).styled(Button::Look::outlined, kLargeText));
  }
}

/// From the top of `area`, however far that goes. Gives the height. The stage is drawn only if `has_stage`.
float draw_column_contents(Canvas& canvas, const Context& context, Rect area, bool has_stage) {
  const float top = area.y;
  const auto rule = [&](const char* id) { canvas.box(id, area.take_top(1, 12), {canvas.theme.border}); };
  if (!context.state.window.is_embedded) draw_view_and_model(canvas, context, area.take_top(kTouchSize, kGap));
  // These would take their room from the picture.
  draw_banner(canvas, context, area);
  Rect switched = area;
  switched.h = 34;
  if (!context.scene.compare()) draw_switch_strip(canvas, context, switched);
  area.take_top(34 - std::max(0.0F, switched.h));
  const Rect stage = area.take_top(narrow_stage_height(canvas, area.w), kGap);
  if (has_stage) draw_picture_or_wait(canvas, with_prepared_caption(context), stage);
  draw_size_controls(canvas, context, area.take_top(2 * kTouchSize + 28, kGap));
  take_input(canvas, context, area);
  if (!context.results.run) return area.y - top;

  rule("column/words");
  area.take_top(draw_lesson_text(canvas, context, area), kGap);
  if (context.scene.compare()) return area.y - top;
  canvas.take_paragraph("formula", area, kMargin, context.say(fmt::format("step{}.formula", context.scene.moment.step)),
                        as(Role::formula, {kLargeText, {}, Align::centre}));
  rule("column/results");
  if (has_reply_panel(context)) {
    draw_reply_panel(canvas, context, area.take_top(560, kGap));
    return area.y - top;
  }
  draw_prediction_panel(canvas, context, area.take_top(300, kGap));
  if (offers_reply(context)) draw_button(canvas, "reply/open", area.take_top(kTouchSize, kGap), reply_button(context));
  rule("column/model");
  draw_model_panel(canvas, context, area.take_top(380, kGap));
  return area.y - top;
}

}  // namespace

void draw_explore_column(Canvas& canvas, const Context& context, Rect area) {
  const View& view = context.scene.view;
  if (shows_code_or_inspector(context))
    return (view.code ? draw_code_panel : draw_inspector)(canvas, context, area.inset(12, kGap).at_most(640, INFINITY));
  const bool shows_map = context.scene.shows_map();
  const Rect bar = area.take_bottom((shows_map ? 2.0F : 1.0F) * (kTouchSize + 12));
  canvas.box("transport/rule", {bar.x, bar.y, bar.w, 1}, {canvas.theme.border});
  area = area.inset(kGap, 0).at_most(1000, INFINITY);
  if (context.results.run && !context.scene.compare() && context.config().predicts())
    draw_prediction_row(canvas, context, "likeliest", area.take_top(kTouchSize, 4));
  // These two follow a drag and a pinch themselves.
  if (shows_map || view.enlarged) {
    if (!context.state.window.is_embedded) draw_view_and_model(canvas, context, area.take_top(kTouchSize, kGap));
    draw_stage(canvas, with_prepared_caption(context), area);
  } else {
    draw_scrolled(
        canvas, "column", area, scroll_of(context.state.window, &WindowState::column_scroll),
        [&](Canvas& page, const Rect& room) { return draw_column_contents(page, context, room, &page == &canvas); });
  }
  (shows_map ? draw_map_bar : draw_transport)(canvas, context, bar.inset(kGap, 0).at_most(area.w, INFINITY));
}

}  // namespace llmx
