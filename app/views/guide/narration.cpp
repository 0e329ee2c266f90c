#include "app/state/guide.hpp"
#include "app/state/model_bundle.hpp"
#include "app/views/guide/guide.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

/// The entry of path.txt that names the stop's model.
std::string model_entry(const Page& stop) {
  if (!stop.model.empty()) return fmt::format("path.model.{}", stop.model);
  if (stop.prediction == Page::Prediction::of_other_models) return "path.model.others";
  if (stop.inputs.model.recipe.layers > 1) return "path.model.deeper";
  return stop.inputs.model.is_worked() ? "path.model.worked" : "path.model.sandbox";
}

/// Whether its picture shows a sentence that the stop before it did not. One that names its own model and keeps the
/// usual text shows none.
bool brings_sentence(const Page& stop) {
  const auto sentence = [](const Page& page) {
    const bool shows_none = page.prediction == Page::Prediction::of_other_models ||
                            (!page.model.empty() && page.inputs.input.text == worked::kSentence);
    return shows_none ? "" : page.inputs.input.text;
  };
  const Page& before = *(&stop - 1);
  return !sentence(stop).empty() && (sentence(stop) != sentence(before) || stop.course != before.course);
}

/// In a tinted box, cut off the top of `area`.
void take_boxed(Canvas& canvas, const std::string& id, Rect& area, const std::string& text, const TextStyle& style,
                const Color& tint) {
  const Rect box = area.take_top(canvas.paragraph_height(area.w - 2 * kGap, text, style) + 1.5F * kGap, kGap);
  canvas.box(id, box, {tint, {}, kCorner});
  canvas.paragraph(id + "/text", box.inset(kGap, 0.75F * kGap), text, style);
}

/// Where the path ends: the ways to go on.
void draw_ways_out(Canvas& canvas, const Context& context, Rect& area) {
  const auto own_sentence = [](AppState& state) {
    actions::seek(state, state.lesson->end_of("votes"));
    actions::open_source(state, kKnownModels[0].id);
    state.scene.view.typing = true;
  };
  const bool is_here = contains(context.results.loading.downloaded, kKnownModels[0].id, &CachedModel::id);
  const std::string label = context.say(is_here ? "path.own_sentence" : "path.own_sentence.download",
                                        {{"megabytes", kKnownModels[0].megabytes}});
  draw_button(canvas, "guide/own-sentence", area.take_top(kTouchSize, kGap),
              {.label = label, .icon = Icon::right, .action = own_sentence, .size = kBodyText});
}

float draw_narration_at(Canvas& canvas, const Context& context, const Page& stop, Rect area, float size) {
  const float top = area.y;
  const auto read_aloud = canvas.prose();
  canvas.take_paragraph("lesson/title", area, kGap, context.say(stop.words + ".title"),
                        as(Role::heading, bold(kHeadingText)));
  if (stop.course == kCourses.front() && model_entry(stop) != model_entry(*(&stop - 1)) &&
      context.words().has(model_entry(stop) + ".announced"))
    take_boxed(canvas, "lesson/new-model", area, context.say(model_entry(stop) + ".announced"),
               {canvas.prose_size(kBodyText), canvas.theme.warning}, canvas.theme.warning_wash);
  canvas.take_paragraph("lesson/narration", area, kGap, context.say(stop.words + ".text"), {size});
  if (brings_sentence(stop)) take_gloss(canvas, context, area);
  if (context.words().has(stop.words + ".formula"))
    take_boxed(canvas, "lesson/formula", area, context.say(stop.words + ".formula"),
               as(Role::formula, {kLargeText, {}, Align::centre}), canvas.theme.backdrop);
  area.take_top(stop.question ? draw_question(canvas, context, *stop.question, area) : 0, 4);
  if (stop.id == "recap") draw_ways_out(canvas, context, area);
  if (stop.way_out != nullptr)
    draw_button(canvas, "guide/way-out", area.take_top(kTouchSize, kGap),
                button_for(context, stop.words + ".way_out",
                           has_stop_model(context.state, context.results) ? stop.way_out : Action(), Icon::right)
                    .styled(Button::Look::outlined, kBodyText));
  return area.y - top;
}

}  // namespace

float draw_narration(Canvas& canvas, const Context& context, const Page& stop, Rect area) {
  // Large type where all of it fits, with room kept for a question and its answer, so that answering moves nothing.
  const float kept = 76 + (stop.question ? 250.0F : 0.0F) + (stop.way_out != nullptr ? kTouchSize : 0.0F) +
                     (context.words().has(stop.words + ".formula") ? 90.0F : 0.0F);
  const bool fits = canvas.paragraph_height(area.w, context.say(stop.words + ".text"), {kLeadText}) <= area.h - kept;
  return draw_narration_at(canvas, context, stop, area, fits ? kLeadText : kLargeText);
}

void draw_stop_heading(Canvas& canvas, const Context& context, const Page& stop, const Rect& row) {
  const auto read_aloud = canvas.prose();
  std::string part = stop.part.empty() ? fmt::format("path.step{}", stop.step) : fmt::format("path.{}", stop.part);
  if (stop.course != kCourses.front()) part = fmt::format("{}.heading", stop.course);
  const float used = canvas.label("lesson/step", row, context.say(part), bold(kSmallText, canvas.theme.accent)).w;
  canvas.best_fit("lesson/model", row.right_middle(), {context.say(model_entry(stop)), ""},
                  canvas.note(Align::right, row.w - used - kGap));
}

}  // namespace llmx
