#include "app/drawing/transforms.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/presenting.hpp"
#include "app/views/lab/titles.hpp"
#include "app/views/presenter/presenter.hpp"

namespace llmx {
namespace {

std::string next_click(const AppState& state) {
  const Slide* slide = presenting::current_slide(state);
  if (state.presentation.blank) return state.words().plain("deck.bring_picture_back");
  if (slide == nullptr)
    return state.lesson->next_rest(state.scene.moment.beat_end()) ? state.words().plain("deck.play_next_beat")
                                                                  : state.words().plain("deck.nothing_end");
  if (state.deck.cues < std::ssize(slide->script))
    return cue_summary(state.words(), slide->script[state.deck.cues], *state.lesson);
  return state.deck.slide + 1 < std::ssize(state.deck.current->slides) ? state.words().plain("deck.the_next_scene")
                                                                       : state.words().plain("deck.nothing_end");
}

bool has_strayed(const AppState& state) {
  const Slide* slide = presenting::current_slide(state);
  if (slide == nullptr || state.playback.gain_transition) return false;
  if (slide->plain) return !state.scene.shows_slide();
  const Scene prepared = decks::prepared_state(state);
  return prepared.inputs.interventions != state.scene.inputs.interventions ||
         prepared.inputs.input.text != state.scene.inputs.input.text ||
         prepared.inputs.model != state.scene.inputs.model;
}

void draw_heading(Canvas& canvas, const char* id, Rect& area, const std::string& text) {
  canvas.label(id, area.take_top(20, 2), text, bold(kNoteText, canvas.theme.accent));
}

void draw_preview(Canvas& canvas, Drawing next, const Rect& frame) {
  Drawing small = magnified({std::move(next.elements)}, frame.w / kPreviewSize.x, {frame.x, frame.y});
  for (Element& element : small.elements) element.id.insert(0, "preview/");
  canvas.append(std::move(small));
  canvas.box("notes/frame", frame, {{}, canvas.theme.frame});
}

/// Notes that do not fit at a size for reading aloud take several pages.
void draw_notes_text(const Words& say, Canvas& canvas, const std::string& text, Rect area, int page) {
  constexpr float kSmallestNotes = 16;
  const TextStyle style = canvas.fitted(area, text, {kHeadingText}, kSmallestNotes);
  if (canvas.paragraph_height(area.w, text, style) <= area.h) {
    canvas.paragraph("notes/text", area, text, style);
    return;
  }
  const Rect footer = area.take_bottom(22, 2);
  Canvas all = canvas.blank();
  all.paragraph("notes/text", area, text, style);
  std::vector<std::vector<Element>> pages(1);
  for (float shift = 0; Element& element : all.drawing.elements) {
    if (element.rect.mid_y() + style.size / 2 - shift > area.bottom()) {
      shift = element.rect.mid_y() - style.size / 2 - area.y;
      pages.emplace_back();
    }
    element.rect.y -= shift;
    pages.back().push_back(std::move(element));
  }
  const auto count = static_cast<int>(pages.size());
  page = (page % count + count) % count;
  canvas.append({std::move(pages[page])});
  canvas.label("notes/page", footer, say("deck.page_j_more", {{"page", page + 1}, {"count", count}}),
               {kBodyText, canvas.theme.accent});
}

}  // namespace

std::string cue_summary(const Words& say, const Cue& cue, const Lesson& lesson) {
  std::vector<std::string> parts;
  if (cue.moment)
    parts.push_back(
        say.plain("deck.step_beat", {{"step", cue.moment->step}, {"beat", lesson.index_of(*cue.moment) + 1}}));
  if (cue.map) parts.push_back(say.plain("deck.the_map_at", {{"name", name_of(cue.map->camera)}}));
  if (cue.text) parts.push_back(say.plain("deck.read_cue", {{"text", excerpt(*cue.text, 60)}}));
  if (cue.decoder_ids)
    parts.push_back(say.plain("deck.the_decoder_at", {{"tokens", say.count(std::ssize(*cue.decoder_ids), "token")}}));
  if (cue.gains && cue.gains->empty()) parts.emplace_back(say.plain("deck.all_gains_back"));
  for (const auto& [head, gain] : cue.gains.value_or(Gains()))
    parts.push_back(say.plain("deck.head_to", {{"name", head.name()}, {"gain", gain}}));
  if (cue.edits)
    parts.push_back(cue.edits->empty() ? say.plain("deck.no_edits")
                                       : say.plain("deck.edits", {{"edits", Markup(edits_title(say, *cue.edits))}}));
  if (const auto& switches = cue.switches) {
    if (*switches == Switches()) parts.emplace_back(say.plain("deck.all_switches_on"));
    for (const SwitchInfo& info : kSwitches) {
      if (!(*switches.*info.field)) parts.push_back(say.plain("deck.switch_off", {{"part", info.name}}));
    }
    if (switches->activation) parts.push_back(activation_title(*switches->activation));
  }
  if (cue.head && !cue.gains) parts.push_back(say.plain("deck.choose_head", {{"head", cue.head->name()}}));
  if (cue.token && !cue.text) parts.push_back(say.plain("deck.follow_token", {{"token", *cue.token}}));
  if (cue.quiz == Quiz::asked)
    parts.push_back(cue.caption.empty() ? say.plain("deck.ask_step_question")
                                        : say.plain("deck.ask_caption", {{"caption", excerpt(cue.caption, 80)}}));
  if (cue.quiz == Quiz::revealed) parts.emplace_back(say.plain("deck.reveal_the_answer"));
  if (parts.empty()) parts.emplace_back(say.plain("deck.change_the_caption"));
  std::string summary = excerpt(joined(parts, ", "), 160);
  summary[0] = static_cast<char>(std::toupper(summary[0]));
  return summary;
}

Drawing draw_notes(const Context& context, Canvas canvas, Vec2 size, double seconds, std::optional<Drawing> next) {
  const Theme& theme = canvas.theme;
  const AppState& state = context.state;
  const Slide* slide = presenting::current_slide(state);
  Rect area = Rect{0, 0, size.x, size.y}.inset(20, 14);
  canvas.label("notes/keys", area.take_bottom(20, 6), context.say("deck.b_blank_r"), {kNoteText, theme.muted});

  Rect side = area.take_right(area.w * 0.46F, 26);
  const Rect clock = side.take_top(56, 6);
  const auto elapsed = static_cast<int>(seconds);
  canvas.label("notes/clock", clock, fmt::format("{}:{:02}", elapsed / 60, elapsed % 60), bold(44, Align::right));
  if (slide != nullptr)
    canvas.label(
        "notes/place", clock,
        context.say("deck.scene_of", {{"number", state.deck.slide + 1}, {"count", state.deck.current->slides.size()}}),
        {kLeadText, theme.muted});
  draw_heading(canvas, "notes/click-heading", side, context.say("deck.next_click"));
  canvas.paragraph("notes/click", side.take_top(78, 6), literal(next_click(state)), {kLargeText});
  if (next) {
    draw_heading(canvas, "notes/next-heading", side,
                 context.say(slide != nullptr ? "deck.next_scene" : "deck.next_beat"));
    const float width = std::min(side.w, side.h * kPreviewSize.x / kPreviewSize.y);
    draw_preview(canvas, std::move(*next), {side.x, side.y, width, width * kPreviewSize.y / kPreviewSize.x});
  }

  if (state.presentation.blank || has_strayed(state)) {
    const Rect strip = area.take_bottom(34, 8);
    canvas.box("notes/warning", strip, {theme.warning_wash, {}, kCorner});
    canvas.label("notes/warning/text", strip,
                 context.say(state.presentation.blank ? "deck.screen_blank" : "deck.not_prepared_state"),
                 {kBodyText, theme.warning, Align::centre});
  }
  area.take_top(8);
  canvas.take_paragraph("notes/title", area, 10, slide != nullptr ? slide_title(*slide, 120) : lesson_title(context),
                        bold(kHeadingText));
  const std::string text = slide != nullptr ? literal(excerpt(slide->notes, 20'000))
                                            : context.say(state.lesson->beat(state.scene.moment).words + ".text");
  draw_notes_text(context, canvas, text, area, state.presentation.notes_page);
  return std::move(canvas.drawing);
}

}  // namespace llmx
