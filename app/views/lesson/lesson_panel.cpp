

#include "app/state/guide.hpp"
#include "app/views/lesson/steps.hpp"
#include "app/views/map/map.hpp"
#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

/// The lesson file that the panel reads.
std::string chapter_of(const AppState& state) {
  return state.scene.compare() ? "compare" : fmt::format("step{}", state.scene.moment.step);
}

void draw_section_body(Canvas& canvas, const Context& context, const std::string& name, Rect& area) {
  if (name == "where") {
    draw_small_map(canvas, context, area.take_top(kSmallMapHeight, 4));
  } else if (name == "pytorch") {
    area.take_top(draw_code(canvas, "lesson/code", area, pytorch_call(context.run()), kSmallText), 8);
    draw_button(canvas, "lesson/whole-code", area.take_top(canvas.button_height(), 8),
                button_for(context, "labels.whole_program_copy", [](AppState& state) {
                  state.scene.view.code = state.scene.view.shows_whole_program = true;
                }));
  }
  canvas.take_paragraph("lesson/" + name + "/text", area, 10, context.say(chapter_of(context.state) + "." + name),
                        {canvas.prose_size(kNoteText)});
}

void draw_side_beat_buttons(Canvas& canvas, const Context& context, Rect& area) {
  const Moment now = context.scene.moment;
  const std::vector<Page>& beats = context.lesson().chapter(now.step).side_beats;
  if (beats.empty()) return;
  Rect row = area.take_top(canvas.button_height(), 5);
  for (const Page& beat : beats) {
    const Button button{.label = context.say(beat.words + ".name"),
                        .action = Action(actions::open_beat, {now.step, beat.id}),
                        .look = chosen_if(beat.id == now.beat)};
    if (button_width(canvas, button) > row.w && row.w < area.w) row = area.take_top(canvas.button_height(), 5);
    take_button(canvas, fmt::format("lesson/beat/{}", beat.id), row, Align::left, button);
  }
  area.take_top(5);
}

/// Draws from the top of `area`, however far that goes. Gives the height.
float draw_contents(Canvas& canvas, const Context& context, Rect area, float bottom, const std::string& open) {
  const Theme& theme = canvas.theme;
  const Moment moment = context.scene.moment;
  const bool compare = context.scene.compare() != nullptr;
  const std::string step = chapter_of(context.state);
  std::string beat = narration_key(context);
  if (!compare && lacks_output(context, moment)) beat = "common.headless";
  const float top = area.y;
  canvas.take_paragraph("lesson/title", area, 5, context.say(beat + ".title"),
                        as(Role::heading, {area.w > 250 ? kHeadingText : kLeadText, {}, Align::left, true}));
  canvas.take_paragraph("lesson/narration", area, 12, context.say(beat + ".text"), {canvas.prose_size(kBodyText)});
  if (!compare) take_gloss(canvas, context, area);
  if (!compare) draw_side_beat_buttons(canvas, context, area);
  const std::optional<Question>& question = context.lesson().chapter(moment.step).question;
  const auto& history = context.run().model->sandbox;
  if (!compare && (context.run().model->worked || !question)) {
    draw_button(canvas, "lesson/guide", area.take_top(canvas.button_height(30), 5),
                button_for(context, "common.guide", guide::resume, Icon::right));
    if (!question) {
      const auto go_on = Action(actions::open_step, kTokensStep);
      draw_button(canvas, "lesson/leave", area.take_top(canvas.button_height(30), 10),
                  {context.say(step + ".leave"), Icon::right, go_on});
    }
  } else if (question && !compare) {
    // What an untrained model does is chance, and nothing to predict.
    if ((!question->needs_prediction || context.config().predicts()) && !(history && history->untrained()))
      area.take_top(draw_question(canvas, context, *question, area.inset(-3, 0)), 10);
  } else {
    const auto go_on = Action(actions::open_step, moment.step);
    draw_button(canvas, "lesson/leave", area.take_top(canvas.button_height(30), 10),
                {context.say(step + ".leave"), Icon::right, go_on});
  }

  std::vector<std::string> sections;
  for (const char* name : {"objectives", "where", "why", "takeaways", "pytorch", "elsewhere"}) {
    if (context.words().has(step + "." + name)) sections.emplace_back(name);
  }

  const float section_height = canvas.button_height(33);
  const float unscrolled = area.y - top;
  Canvas trial = canvas.blank();
  Rect body = area;
  if (contains(sections, open)) draw_section_body(trial, context, open, body);
  area.y = std::max(area.y, bottom - section_height * sections.size() - (body.y - area.y));

  for (std::size_t i = 0; i < sections.size(); ++i) {
    const std::string& name = sections[i];
    const bool is_open = name == open;
    Rect row = area.take_top(section_height);
    canvas.box("lesson/" + name + "/rule", {row.x, row.y, row.w, 1}, {theme.border});
    const auto toggle = [=](AppState& state) {
      state.scene.view.open_section = is_open ? "none" : name;
      state.scene.view.lesson_scroll = is_open ? 0 : unscrolled + section_height * i;
    };
    add_click(canvas, "lesson/" + name, row.inset(-4, canvas.is_narrow ? 0 : 2), toggle).is_chosen = is_open;
    draw_icon(canvas, "lesson/" + name + "/icon", is_open ? Icon::up : Icon::down, row.take_right(14).centre(),
              theme.muted);
    canvas.label("lesson/" + name + "/name", row, context.say("common." + name),
                 as(Role::button, {canvas.prose_size(kBodyText), {}, Align::left, is_open}));
    if (is_open) draw_section_body(canvas, context, name, area);
  }
  return area.y - top;
}

}  // namespace

void take_gloss(Canvas& canvas, const Context& context, Rect& area, Align align) {
  const std::string& text = context.scene.inputs.input.text;
  const std::string gloss = context.words().gloss(text);
  if (gloss.empty()) return;
  canvas.take_paragraph("lesson/gloss", area, kGap,
                        context.say("window.gloss", {{"text", text}, {"gloss", Markup(gloss)}}),
                        as(Role::paragraph, {canvas.prose_size(kBodyText), canvas.theme.muted, align}));
}

float draw_lesson_text(Canvas& canvas, const Context& context, Rect area) {
  const auto read_aloud = canvas.prose();
  return draw_contents(canvas, context, area, area.y, context.scene.view.open_section);
}

void draw_lesson_panel(Canvas& canvas, const Context& context, Rect area) {
  const auto read_aloud = canvas.prose();
  const Rect heading = area.take_top(22, 2);
  const std::string title = context.say(chapter_of(context.state) + ".title");
  canvas.best_fit("lesson/step", heading.left_middle(), {title, title.substr(0, title.find(" ·"))},
                  {kSmallText, canvas.theme.accent, Align::left, true, heading.w - 20});

  Canvas trial = canvas.blank();
  // Until the learner opens or closes a section, the first is open if there is room for it.
  std::string open = context.scene.view.open_section;
  if (open.empty() && draw_contents(trial, context, area, area.y, "objectives") <= area.h) open = "objectives";
  draw_scrolled(
      canvas, "lesson", area, scroll_of(context.scene.view, &View::lesson_scroll),
      [&](Canvas& page, const Rect& room) { return draw_contents(page, context, room, room.bottom(), open); });
}

}  // namespace llmx
