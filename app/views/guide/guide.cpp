#include "app/views/guide/guide.hpp"

#include "app/state/guide.hpp"
#include "app/state/model_bundle.hpp"
#include "app/views/parts/board.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

bool has_stop_source(const Context& context) {
  return context.results.run && context.run().model->name == context.scene.inputs.model.source;
}

/// The words about a small model need its values. Those about a real one have none, and can be read before it comes.
bool has_stop_words(const Context& context) {
  return has_stop_source(context) || context.scene.inputs.model.is_pretrained();
}

/// In place of anything that an unfinished sandbox would say.
void draw_training_state(Canvas& canvas, const Context& context, Rect area) {
  const ModelChoice& choice = context.scene.inputs.model;
  const std::optional<sandbox::History>& history = context.run().model->sandbox;
  const bool is_own = history && history->recipe == choice.recipe;
  if (is_own && !context.results.model.training && !context.results.run.pending) {
    draw_button(canvas, "guide/train", area.take_bottom(kTouchSize), train_button(context));
    canvas.label("guide/training", area, context.say("path.untrained"), {kLargeText, canvas.theme.warning});
    return;
  }
  const std::size_t steps = is_own ? history->losses.size() : 0;
  canvas.label("guide/training", area.take_top(area.h / 2),
               context.say("path.training", {{"done", steps}, {"count", choice.recipe.last_step()}}),
               {kLargeText, canvas.theme.muted});
  draw_bar(canvas, "guide/training", area.at_most(INFINITY, 8), 1.0F * steps / choice.recipe.last_step(), {},
           canvas.theme.accent);
}

/// What the model expects after the text, and the way back from the learner's changes.
void draw_next_words(Canvas& canvas, const Context& context, const Page& stop, Rect row) {
  if (context.scene.inputs.interventions != stop.inputs.interventions || context.scene.view.dials != stop.view.dials ||
      context.scene.inputs.input.text != stop.inputs.input.text ||
      (context.scene.inputs.model.edits != stop.inputs.model.edits && !stop.question)) {
    draw_button(canvas, "guide/restart", Rect(row).take_right(kTouchSize).at_most(INFINITY, canvas.button_height(30)),
                button_for(context, "path.restart", guide::restart, Icon::undo));
  }
  row.take_right(kTouchSize, kGap);
  if (stop.prediction != Page::Prediction::shown || !has_stop_model(context.state, context.results)) return;
  draw_prediction_row(canvas, context, "prediction", row);
}

/// Plays the stop's motion again, or goes to any moment of it.
void draw_motion_controls(Canvas& canvas, const Context& context, Rect row) {
  const float time = context.state.guide.time;
  draw_button(canvas, "play", row.take_left(row.h, 2),
              button_for(context, "path.replay", guide::toggle_play,
                         context.state.playback.plays_stop ? Icon::pause : Icon::play)
                  .styled(Button::Look::plain));
  draw_slider(canvas, "scrubber", row,
              {.name = context.say("labels.time"),
               .value = percent(ramp(time, kGrowUntil, 1)),
               .position = ramp(time, kGrowUntil, 1),
               .on_move = [](float at) { return Action(guide::seek, mix(kGrowUntil, 1, at)); },
               .on_nudge = [time](int direction) { return Action(guide::seek, time + 0.05F * direction); },
               .color = canvas.theme.muted,
               .knob = 6});
}

/// A dot for each stop of the course. Those of the first are in a group for each step or part.
void draw_progress(Canvas& canvas, const Context& context, const Page& current, Rect area) {
  const std::span<const Page> stops = context.lesson().course(current.course);
  const auto group_of = [](const Page& stop) { return std::pair(stop.part, stop.part.empty() ? stop.step : 0); };
  const float pitch = std::min(22.0F, area.w / (stops.size() + 1 + 0.6F * (kLastStep + 2)));
  for (const Page& stop : stops) {
    if (current.course == kCourses.front() && &stop != stops.data() && group_of(stop) != group_of(*(&stop - 1)))
      area.take_left(0.6F * pitch);
    const int index = context.lesson().index_of(stop);
    const std::string id = fmt::format("guide/stop{}", index);
    const Rect slot = area.take_left(pitch).at_most(pitch, 28);
    const bool is_current = &stop == &current;
    const bool is_seen = context.state.guide.seen.contains(index) || is_current;
    canvas.dot(id, slot.centre(), is_current ? 6.5F : 4,
               is_seen ? canvas.theme.wash(canvas.theme.accent, is_current ? 1 : 0.5F) : canvas.theme.panel,
               is_seen ? Color() : canvas.theme.frame);
    add_click(canvas, id, slot, Action(guide::go_to, index), context.say(stop.words + ".title")).is_chosen = is_current;
  }
}

Button place_button(const Context& context, const Page& current) {
  const Lesson& lesson = context.lesson();
  Menu menu{{{context.say("revise.courses.title"), "", Action(guide::open, "courses")}}};
  if (has_stop_source(context)) menu.add({context.say("path.explore"), "", guide::explore});
  for (const Page& stop : lesson.course(current.course))
    menu.add({context.say(stop.words + ".title"), std::to_string(lesson.number_of(stop)), Action(guide::open, stop.id),
              &stop == &current});
  return {.label = context.say(
              "path.place", {{"number", lesson.number_of(current)}, {"count", lesson.course(current.course).size()}}),
          .menu = [menu] { return menu; },
          .look = Button::Look::plain};
}

/// Back and Continue, cut off the two ends of `row`.
void take_step_buttons(Canvas& canvas, const Context& context, const Page& stop, Rect& row, bool is_wide) {
  const bool is_last = &stop == &context.lesson().course(stop.course).back();
  draw_button(canvas, "guide/back", row.take_left(is_wide ? 88 : 72, kGap),
              button_for(context, "path.back", guide::previous).styled(Button::Look::outlined, kLargeText));
  draw_button(canvas, "guide/continue", row.take_right(is_wide ? 140 : 116, kGap),
              button_for(context, is_last ? "path.finish" : "path.continue", guide::next, Icon::right)
                  .styled(Button::Look::filled, kLargeText));
}

void draw_in_two_columns(Canvas& canvas, const Context& context, const Page& stop, Rect area) {
  Rect bar = area.take_bottom(kTouchSize + 12);
  canvas.box("transport/rule", {bar.x, bar.y, bar.w, 1}, {canvas.theme.border});
  Rect side = area.take_left(std::round(mix(356, 460, ramp(area.w, 1024, 1600))));
  canvas.box("lesson/rule", {side.right(), side.y, 1, side.h}, {canvas.theme.border});
  canvas.drawing.panels.insert(canvas.drawing.panels.end(), {side, area, bar});
  side = side.inset(kMargin + 2, 12);
  area = area.inset(kMargin, 4);
  if (has_stop_words(context)) {
    draw_stop_heading(canvas, context, stop, side.take_top(22, 2));
    draw_scrolled(canvas, "lesson", side, scroll_of(context.scene.view, &View::lesson_scroll),
                  [&](Canvas& page, const Rect& room) { return draw_narration(page, context, stop, room); });
    draw_next_words(canvas, context, stop, area.take_top(kTouchSize, 4).at_most(860, INFINITY));
  }
  const Rect motion = area.take_bottom(28).at_most(340, INFINITY);
  draw_stage(canvas, context, area);
  draw_motion_controls(canvas, context, motion);

  bar = bar.inset(kMargin, 6);
  take_step_buttons(canvas, context, stop, bar, true);
  if (!context.state.window.is_embedded)
    take_button(canvas, "guide/explore", bar, Align::right,
                button_for(context, "path.explore", has_stop_source(context) ? guide::explore : Action())
                    .styled(Button::Look::plain));
  draw_button(canvas, "guide/place", bar.take_left(100, kGap), place_button(context, stop));
  draw_progress(canvas, context, stop, bar);
}

/// The picture stays in sight above the words, unless that would leave them no room.
void draw_in_one_column(Canvas& canvas, const Context& context, const Page& stop, Rect area) {
  constexpr float kStageHeight = 480, kLeastWords = 150;
  Rect bar = area.take_bottom(kTouchSize + 12);
  canvas.box("transport/rule", {bar.x, bar.y, bar.w, 1}, {canvas.theme.border});
  area = area.inset(kGap, 0).at_most(720, INFINITY);
  if (has_stop_words(context)) draw_next_words(canvas, context, stop, area.take_top(kTouchSize));
  const bool holds_still = area.h >= kStageHeight + kLeastWords || !has_stop_words(context);
  // It is drawn after the words, so that a screen reader begins with those.
  const Rect stage = holds_still ? area.take_top(std::min(area.h, kStageHeight)) : Rect();
  if (has_stop_words(context)) {
    draw_scrolled(canvas, "lesson", area.inset(4, 0), scroll_of(context.scene.view, &View::lesson_scroll),
                  [&](Canvas& page, Rect room) {
                    const float top = room.y;
                    const Rect scrolled = room.take_top(holds_still ? 0 : kStageHeight).inset(-4, 0);
                    Rect heading = room.take_top(kTouchSize);
                    draw_button(page, "guide/place", heading.take_right(96).moved(4, 0), place_button(context, stop));
                    draw_stop_heading(page, context, stop, heading);
                    const float height = room.y - top + draw_narration(page, context, stop, room) + kGap;
                    if (!holds_still && &page == &canvas) draw_stage(page, context, scrolled);
                    return height;
                  });
  }
  if (holds_still) draw_stage(canvas, context, stage);
  bar = bar.inset(kGap, 6);
  take_step_buttons(canvas, context, stop, bar, false);
  draw_motion_controls(canvas, context, bar.at_most(340, INFINITY));
}

}  // namespace

void draw_stop_picture(Stage& stage, const Page& stop, float t) {
  if (has_stop_model(stage.state, stage.results)) return stop.draw(stage, t);
  if (has_stop_source(stage)) draw_training_state(stage.canvas, stage, stage.area.at_most(320, 80));
}

const Page* stop_to_grow_from(const Context& context) {
  const int index = context.scene.stop()->index;
  const Page& before = context.lesson().stops().at(std::max(0, index - 1));
  const ModelChoice& model = context.scene.inputs.model;
  const bool has_its_model = before.inputs.model.source == model.source && before.inputs.model.recipe == model.recipe;
  return index > 0 && has_its_model && before.course == context.lesson().stops()[index].course && !before.is_index()
             ? &before
             : nullptr;
}

void draw_model_offer(Canvas& canvas, const Context& context, Rect area) {
  const std::string& source = context.scene.inputs.model.source;
  const Values values = {{"model", Markup(model_name(context, source))},
                         {"size", file_size_text(context.results.loading.download)}};
  area = area.at_most(340, 170);
  canvas.take_paragraph("guide/offer", area, kMargin, context.say("path.offer", values),
                        as(Role::paragraph, {kLargeText, {}, Align::centre}));
  draw_button(canvas, "guide/download", area.take_top(kTouchSize),
              {.label = context.say("path.offer.download", values),
               .action = assign(&Work::agreed_download, source),
               .look = Button::Look::filled,
               .size = kLargeText});
}

void draw_guide(Canvas& canvas, const Context& context, const Page& stop, Rect area) {
  if (guide::shows_first_screen(context.scene)) return draw_first_screen(canvas, context, area);
  if (stop.is_index()) {
    area = area.inset(kGap).at_most(1000, INFINITY);
    draw_banner(canvas, context, area);
    Stage stage{context, canvas, canvas.theme, area, context.scene.moment};
    return stop.draw(stage, 1);
  }
  (canvas.is_narrow ? draw_in_one_column : draw_in_two_columns)(canvas, context, stop, area);
}

}  // namespace llmx
