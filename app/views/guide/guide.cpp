#include "app/views/guide/guide.hpp"

#include "app/drawing/transforms.hpp"
#include "app/state/guide.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

/// The entry of path.txt that names the stop's model.
std::string model_entry(const Page& stop) {
  if (stop.prediction == Page::Prediction::of_other_models) return "path.model.others";
  if (stop.inputs.model.recipe.layers > 1) return "path.model.deeper";
  return stop.inputs.model.is_worked() ? "path.model.worked" : "path.model.sandbox";
}

/// Until then, not even the stop's words can be given their values.
bool has_stop_source(const Context& context) {
  return context.results.run && context.run().model->name == context.scene.inputs.model.source;
}

/// In place of anything that an unfinished sandbox would say.
void draw_training_state(Canvas& canvas, const Context& context, Rect area) {
  const ModelChoice& choice = context.scene.inputs.model;
  const std::optional<sandbox::History>& history = context.run().model->sandbox;
  const bool is_own = history && history->recipe == choice.recipe;
  if (is_own && !context.results.model.training && !context.results.run.pending) {
    if (choice.training != Training::previewing)
      draw_button(canvas, "guide/train", area.take_right(220, 10).at_most(220, 30), train_button(context));
    canvas.label("guide/training", area, context.say("path.untrained"), {15, canvas.theme.warning});
    return;
  }
  const std::size_t steps = is_own ? history->losses.size() : 0;
  canvas.label("guide/training", area.take_top(area.h / 2),
               context.say("path.training", {{"done", steps}, {"count", choice.recipe.steps}}),
               {15, canvas.theme.muted});
  draw_bar(canvas, "guide/training", area.at_most(INFINITY, 8), 1.0F * steps / choice.recipe.steps, {},
           canvas.theme.accent);
}

/// Where the path ends: the ways to go on.
void draw_ways_out(Canvas& canvas, const Context& context, Rect& area) {
  const auto own_sentence = [](AppState& state) {
    actions::seek(state, state.lesson->end_of("votes"));
    actions::open_source(state, kKnownModels[0].id);
    state.scene.view.typing = true;
  };
  const auto mix_heads = [](AppState& state) { actions::seek(state, state.lesson->end_of("project")); };
  const bool is_here = contains(context.results.loading.downloaded, kKnownModels[0].id, &CachedModel::id);
  const std::string label = context.say(is_here ? "path.own_sentence" : "path.own_sentence.download",
                                        {{"megabytes", kKnownModels[0].megabytes}});
  draw_button(canvas, "guide/own-sentence", area.take_top(30, 5),
              {.label = label, .icon = Icon::right, .action = own_sentence, .size = 14});
  draw_button(canvas, "guide/mixing", area.take_top(30, 5),
              {.label = context.say("map.ways.mixing"), .icon = Icon::right, .action = mix_heads, .size = 14});
}

/// Draws from the top of `area`, however far that goes. Gives the height.
float draw_narration(Canvas& canvas, const Context& context, const Page& stop, Rect area) {
  const std::vector<Page>& stops = context.lesson().stops();
  const float top = area.y;
  if (&stop != &stops.front() && model_entry(stop) != model_entry(*(&stop - 1))) {
    const std::string news = context.say(model_entry(stop) + ".announced");
    const Rect box = area.take_top(canvas.paragraph_height(area.w - 16, news, {13}) + 8, 6);
    canvas.box("lesson/new-model", box, {canvas.theme.warning_wash, {}, 6});
    canvas.paragraph("lesson/new-model/text", box.inset(8, 4), news, {13, canvas.theme.warning});
  }
  canvas.take_paragraph("lesson/title", area, 5, context.say(stop.words + ".title"), as(Role::heading, bold(21)));
  // As large as fits, with room kept for a question and its answer, so that answering moves nothing.
  const std::string text = context.say(stop.words + ".text");
  const float room = area.h - (stop.question ? 270.0F : 0.0F) - (&stop == &stops.back() ? 80.0F : 0.0F);
  const TextStyle style = canvas.fitted({0, 0, area.w, room}, text, {18}, 14);
  canvas.take_paragraph("lesson/narration", area, 8, text, style);
  area.take_top(stop.question ? draw_question(canvas, context, *stop.question, area.inset(-3, 0)) : 0, 4);
  if (&stop == &stops.back()) draw_ways_out(canvas, context, area);
  return area.y - top;
}

void draw_narration_panel(Canvas& canvas, const Context& context, const Page& stop, Rect area) {
  const auto read_aloud = canvas.prose();
  const Rect heading = area.take_top(22, 2);
  canvas.label("lesson/step", heading, context.say(fmt::format("path.step{}", stop.step)),
               bold(kSmallText, canvas.theme.accent));
  canvas.label("lesson/model", heading,
               context.say(is_stop_ready(context) ? model_entry(stop) : "path.model.untrained"),
               canvas.note(Align::right));
  draw_scrolled(canvas, "lesson", area, scroll_of(context.scene.view, &View::lesson_scroll),
                [&](Canvas& page, const Rect& room) { return draw_narration(page, context, stop, room); });
}

/// The text, and what the model expects after it.
void draw_next_words(Canvas& canvas, const Context& context, Rect area) {
  constexpr std::size_t kShown = 4;
  const Run& run = context.run();
  canvas.label("guide/text", area.take_top(22), literal(excerpt(run.input.text, 300)) + " \\_\\_\\_",
               as(Role::paragraph, within(area.w - 130, {15})));
  if (run.interventions != Interventions())
    canvas.text("guide/before", {area.right(), area.y - 11}, context.say("path.before"), canvas.note(Align::right));
  const auto read_aloud = canvas.prose("prediction");
  canvas.label("prediction/title", area.take_left(84), context.say("common.prediction"), {14, canvas.theme.muted});
  const std::vector<TokenId> ids = tokens_to_show(run, kShown);
  for (std::size_t rank = 0; rank < ids.size(); ++rank) {
    const std::string id = fmt::format("prediction{}", rank);
    const float now = run.prediction.probabilities(0, ids[rank]);
    Rect slot = area.column(rank, kShown, 10);
    canvas.label(id + "/token", slot.take_left(54, 6), literal(context.word(ids[rank])),
                 within(54, {15, {}, Align::right, rank == 0}));
    canvas.label(id + "/value", slot.take_left(36, 4), percent(now), {14, {}, Align::left, rank == 0});
    draw_bar(canvas, id, slot.at_most(INFINITY, 14), now, run.plain_prediction.probabilities(0, ids[rank]),
             rank == 0 ? canvas.theme.accent : canvas.theme.wash(canvas.theme.accent, 0.55F));
  }
}

/// A dot for each stop, in a group for each step.
void draw_progress(Canvas& canvas, const Context& context, const Page& current, Rect area) {
  constexpr float kStepRoom = 1.7F;  // in dots
  const std::vector<Page>& stops = context.lesson().stops();
  const float pitch = std::min(22.0F, area.w / (stops.size() + kStepRoom * kLastStep));
  area = area.at_most(pitch * (stops.size() + kStepRoom * kLastStep), 24);
  for (int index = 0; index < std::ssize(stops); ++index) {
    const Page& stop = stops[index];
    if (index > 0 && stop.step != stops[index - 1].step)
      canvas.text(fmt::format("guide/step{}", stop.step), area.take_left(kStepRoom * pitch).right_middle() - Vec2{1, 0},
                  std::to_string(stop.step), canvas.note(Align::right));
    const std::string id = fmt::format("guide/stop{}", index + 1);
    const Rect slot = area.take_left(pitch);
    const bool is_seen = index <= context.state.guide.furthest;
    canvas.dot(id, slot.centre(), &stop == &current ? 7 : 4.5F,
               is_seen ? canvas.theme.wash(canvas.theme.accent, &stop == &current ? 1 : 0.5F) : canvas.theme.panel,
               is_seen ? Color() : canvas.theme.frame);
    add_click(canvas, id, slot, Action(guide::go_to, index), context.say(stop.words + ".title"));
  }
}

void draw_guide_bar(Canvas& canvas, const Context& context, const Page& stop, Rect area) {
  const std::vector<Page>& stops = context.lesson().stops();
  area = draw_panel(canvas, "transport", area, {12, 8});
  draw_button(canvas, "guide/back", area.take_left(84, 12),
              button_for(context, "path.back", &stop == &stops.front() ? Action() : guide::previous)
                  .styled(Button::Look::outlined, 15));
  draw_button(canvas, "guide/continue", area.take_right(124, 8),
              button_for(context, "path.continue", &stop == &stops.back() ? Action() : guide::next, Icon::right)
                  .styled(Button::Look::filled, 15));
  take_button(canvas, "guide/explore", area, Align::right,
              button_for(context, "path.explore", guide::explore).styled(Button::Look::plain));
  const Values place = {{"number", &stop - stops.data() + 1}, {"count", stops.size()}};
  canvas.label("guide/place", area.take_left(96), context.say("path.place", place),
               as(Role::paragraph, {13, canvas.theme.muted}));
  draw_progress(canvas, context, stop, area);
}

}  // namespace

bool is_stop_ready(const Context& context) {
  if (!has_stop_source(context)) return false;
  const auto& history = context.run().model->sandbox;
  return !history || (history->recipe == context.scene.inputs.model.recipe && history->trained());
}

void draw_stop_picture(Stage& stage, const Page& stop) {
  if (!has_stop_source(stage)) return;
  // The picture of the sizes needs no weights, and its sliders must stay in the learner's hand.
  if (is_stop_ready(stage) || stop.draw == draw_sizes_picture)
    return stop.draw(stage, stage.state.playback.stop_time.value_or(1));
  draw_training_state(stage.canvas, stage, stage.area.at_most(520, 48));
}

void draw_guide(Canvas& canvas, const Context& context, const Page& stop, Rect area, float prose_factor) {
  draw_guide_bar(canvas, context, stop, area.take_bottom(50, kPanelGap));
  const Rect side = area.take_left(std::round(mix(388, 440, ramp(area.w, 1264, 1584))), kPanelGap);
  draw_panel(canvas, "lesson/card", side);
  draw_panel(canvas, "stage", area);
  area = Rect::between(area.x + 12, area.y + 8, area.right() - 12, area.bottom() - 4);
  if (has_stop_source(context)) {
    const Rect prose = side.inset(16, 10);
    Canvas small = canvas.blank_to_magnify(prose_factor);
    draw_narration_panel(small, context, stop, {0, 0, prose.w / prose_factor, prose.h / prose_factor});
    canvas.append(magnified(std::move(small.drawing), prose_factor, {prose.x, prose.y}));
    if (stop.prediction == Page::Prediction::shown) {
      const Rect row = area.take_top(48, 3).inset(6, 0);
      if (is_stop_ready(context)) {
        draw_next_words(canvas, context, row);
      } else if (stop.draw == draw_sizes_picture) {
        draw_training_state(canvas, context, row);
      }
      canvas.box("guide/rule", area.take_top(1, 3), {canvas.theme.border});
    }
  }
  draw_stage(canvas, context, area);
}

}  // namespace llmx
