#include "app/views/courses/revision.hpp"

#include "app/state/guide.hpp"
#include "app/state/model_bundle.hpp"
#include "app/views/parts/large_picture.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

/// Each has its entries in revise.txt, and the stop that teaches it.
constexpr std::array<std::pair<const char*, const char*>, 35> kRevisedTerms = {{{"token", "tokens"},
                                                                                {"embedding", "embedding"},
                                                                                {"position", "position"},
                                                                                {"qkv", "projections"},
                                                                                {"dot", "dots"},
                                                                                {"softmax", "softmax"},
                                                                                {"attention", "heatmap"},
                                                                                {"mask", "heatmap"},
                                                                                {"scale", "scale"},
                                                                                {"heads", "two-heads"},
                                                                                {"projection", "mixing"},
                                                                                {"feed_forward", "neurons"},
                                                                                {"stream", "stream"},
                                                                                {"logits", "logits"},
                                                                                {"why_heads", "averages"},
                                                                                {"width", "sizes"},
                                                                                {"norm", "norm"},
                                                                                {"block", "blocks"},
                                                                                {"writing", "write"},
                                                                                {"loss", "loss"},
                                                                                {"gradient", "gradient"},
                                                                                {"descent", "step"},
                                                                                {"overfitting", "sharpening"},
                                                                                {"previous", "previous-token"},
                                                                                {"induction", "induction"},
                                                                                {"composition", "feeding"},
                                                                                {"cache", "growing"},
                                                                                {"grouped", "sharing"},
                                                                                {"cache_size", "bytes"},
                                                                                {"rope", "distance"},
                                                                                {"cross", "two-texts"},
                                                                                {"base", "goes-on"},
                                                                                {"template", "template"},
                                                                                {"tuning", "tuned"},
                                                                                {"context", "one-text"}}};

Marks mark_answers(const Lesson& lesson, const std::vector<std::string>& answered,
                   const std::optional<WeightEdits>& filled, const Storage& storage, const ModelBundle* bundle,
                   const Compute& compute) {
  Marks marks;
  for (const Page& stop : lesson.stops()) {
    if (stop.is_filled_in() && filled) {
      const SentenceAnswers answers = answer_worked_sentences(worked::make_model(*filled), {}, compute);
      marks[std::string(stop.id)].values = {{"right", count_right(answers)}, {"count", answers.size()}};
    }
    if (!stop.question || !stop.question->settle || !contains(answered, stop.id)) continue;
    const ModelChoice choice{.source = stop.inputs.model.source, .recipe = stop.inputs.model.recipe};
    ModelPtr model = bundle != nullptr ? bundle->model_for(choice) : nullptr;
    if (!model)
      model =
          share(choice.is_worked() ? worked::make_model() : storage.sandboxes.load_or_train(choice.recipe, compute));
    marks[std::string(stop.id)] = stop.question->settle({}, model, compute);
  }
  return marks;
}

/// None for a question that has not been tried.
std::optional<std::string> marked_answer(const Context& context, const Page& stop, const Question& question) {
  const auto marks = context.results[kMarks];
  const QuizResult* mark = marks && marks->contains(stop.id) ? &marks->find(stop.id)->second : nullptr;
  if (context.state.guide.given_up.contains(stop.id)) return context.say("revise.given_up");
  if (stop.is_filled_in())
    return mark != nullptr ? std::optional(context.say("revise.filled", mark->values)) : std::nullopt;
  const auto given = context.state.guide.answers.find(stop.id);
  if (given == context.state.guide.answers.end()) return std::nullopt;
  const auto spelt = [&](float answer) {
    if (!question.has_choices())
      return Markup(brief_number(answer) + (question.kind == Question::Kind::percent ? "%" : ""));
    return Markup(context.say(
        fmt::format("{}.choice{:.0f}", question.words, std::clamp<float>(answer + 1, 1, question.choices))));
  };
  const char* entry =
      mark == nullptr ? "revise.unmarked" : (question.is_right(given->second, *mark) ? "revise.right" : "revise.wrong");
  // An exercise keeps its answer for the next try.
  if (mark != nullptr && question.kind == Question::Kind::choice && !question.is_right(given->second, *mark))
    return context.say("revise.corrected", {{"given", spelt(given->second)}, {"right", spelt(mark->right_choice)}});
  return context.say(entry, {{"given", spelt(given->second)}});
}

bool matches(const RevisionNote& note, const std::string& search) {
  // With no spaces or marks, "W^O", "W O" and "wo" are all the same.
  const auto bare = [](const std::string& text) {
    std::string lower = utf8::to_lower(utf8::escape_stray_bytes(text));
    std::erase_if(lower, [](char each) { return std::string_view(" ^_-{}").find(each) != std::string_view::npos; });
    return lower;
  };
  return bare(plain_text(note.name + note.formula + note.text)).find(bare(search)) != std::string::npos;
}

void take_note(Canvas& canvas, const RevisionNote& note, Rect& area, const Rect& seen) {
  const bool is_wide = area.w >= 700;
  Rect words = area;
  const Rect name = is_wide ? words.take_left(250, kMargin) : words.take_top(0);
  const float name_height = canvas.paragraph_height(name.w, note.name, bold(kLargeText));
  words.take_top(is_wide ? 0 : name_height + 2);
  const float formula_height =
      note.formula.empty() ? 0 : canvas.paragraph_height(words.w, note.formula, {kLargeText}) + 4;
  const float text_height = canvas.paragraph_height(words.w, note.text, {kBodyText});
  const float link_top = is_wide ? area.y + name_height : words.y + formula_height + text_height;
  const Rect all = area.take_top(std::max(link_top + 24, words.y + formula_height + text_height) - area.y + kGap, kGap);
  if (all.intersect(seen).empty()) return;
  const auto read_aloud = canvas.prose();
  const std::string id = "lesson/" + note.id;
  canvas.paragraph(id + "/name", name, note.name, bold(kLargeText));
  if (!note.formula.empty())
    canvas.paragraph(id + "/formula", words.take_top(formula_height), note.formula, {kLargeText});
  canvas.paragraph(id + "/text", words, note.text, {kBodyText});
  canvas.text(id + "/place", {all.x, link_top + 12}, note.place + " ›",
              within(name.w, {kNoteText, canvas.theme.accent}));
  canvas.box(id + "/rule", {all.x, all.bottom(), all.w, 1}, {canvas.theme.border});
  add_click(canvas, "revise/" + note.id, all, Action(guide::open, note.stop->id)).highlight = kCorner;
  canvas.drawing.controls.back().name = note.place;
}

void export_notes(AppState& state) {
  state.window.files.exporting = {.subject = kRevision, .format = "pdf"};
  request_file(state, {FileRequest::Kind::export_file});
}

}  // namespace

const Measurement<Marks> kMarks{
    {.meanwhile = Meanwhile::last, .outlives_model = true}, [](const Situation& now) -> Request<Marks> {
      const auto mark = [lesson = now.state.lesson, storage = now.storage, bundle = now.state.work.bundle](
                            const std::vector<std::string>& answered, const std::optional<WeightEdits>& filled,
                            const Compute& compute) {
        return mark_answers(*lesson, answered, filled, storage, bundle.get(), compute);
      };
      return {mark, mapped(now.state.guide.answers, [](const auto& answer) { return answer.first; }),
              now.state.guide.filled};
    }};

std::vector<RevisionSection> revision_sections(const Context& context) {
  const Lesson& lesson = context.lesson();
  const auto name_of_course = [&](const Page& stop) { return context.say(fmt::format("{}.name", stop.course)); };
  const auto place_of = [&](const Page& stop) {
    return context.say("revise.place", {{"course", Markup(name_of_course(stop))}, {"number", lesson.number_of(stop)}});
  };
  std::vector<RevisionSection> sections;
  for (const auto& [term, id] : kRevisedTerms) {
    const Page& stop = lesson.stops().at(lesson.find_stop(id).value_or(StopId()).index);
    const std::string entry = fmt::format("revise.{}", term);
    if (sections.empty() || sections.back().title != name_of_course(stop)) sections.push_back({name_of_course(stop)});
    sections.back().notes.push_back({term, context.say(entry), context.say_or(entry + ".formula", ""),
                                     context.say(entry + ".text"), place_of(stop), &stop});
  }
  RevisionSection answers{context.say("revise.answers")};
  for (const Page& stop : lesson.stops()) {
    if (!stop.question) continue;
    if (const auto answer = marked_answer(context, stop, *stop.question))
      answers.notes.push_back({fmt::format("answer/{}", stop.id), context.say(stop.words + ".title"), "",
                               context.say(stop.question->words) + "\n" + *answer, place_of(stop), &stop});
  }
  if (!answers.notes.empty()) sections.insert(sections.begin(), answers);
  return sections;
}

void revision_page(Stage& stage, float /*t*/) {
  Canvas& canvas = stage.canvas;
  Rect area = stage.area.inset(kGap, 0);
  Rect top = area.take_top(kTouchSize, 4);
  take_button(canvas, "revise/export", top, Align::right,
              button_for(stage, "revise.export", export_notes).styled(Button::Look::filled, kBodyText));
  take_button(
      canvas, "revise/courses", top, Align::right,
      button_for(stage, "path.finish", Action(guide::open, "courses")).styled(Button::Look::outlined, kBodyText));
  canvas.label("lesson/title/0", top, stage.say("revise.revise.title"),
               as(Role::heading, within(top.w, bold(top.w > 400 ? kDisplayText : kHeadingText))));
  const std::string& search = stage.scene.view.search;
  draw_field(canvas, stage.field_focus(), "revise/search", area.take_top(36, kGap),
             {search, stage.say("revise.search"), [](AppState& state, const std::string& text) {
                state.scene.view.search = text;
                state.scene.view.lesson_scroll = 0;
              }});
  std::vector<RevisionSection> sections = revision_sections(stage);
  for (RevisionSection& section : sections)
    std::erase_if(section.notes, [&](const RevisionNote& note) { return !matches(note, search); });
  std::erase_if(sections, [](const RevisionSection& section) { return section.notes.empty(); });
  if (sections.empty())
    canvas.label("revise/none", area.take_top(60), stage.say("revise.none"),
                 as(Role::news, {kLargeText, stage.theme.muted, Align::centre}));
  draw_scrolled(canvas, "lesson", area, scroll_of(stage.scene.view, &View::lesson_scroll),
                [&](Canvas& page, Rect room) {
                  const float start = room.y;
                  for (std::size_t at = 0; at < sections.size(); ++at) {
                    page.take_paragraph(fmt::format("lesson/section{}", at), room, kGap, sections[at].title,
                                        as(Role::heading, bold(kHeadingText, stage.theme.accent)));
                    for (const RevisionNote& note : sections[at].notes) take_note(page, note, room, area);
                    room.take_top(kGap);
                  }
                  return room.y - start;
                });
}

}  // namespace llmx
