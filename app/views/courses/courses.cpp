#include "app/views/courses/courses.hpp"

#include "app/state/guide.hpp"
#include "app/views/courses/revision.hpp"
#include "app/views/guide/guide.hpp"

namespace llmx {
namespace {

void draw_course_card(Canvas& canvas, const Context& context, std::size_t number, const Rect& card) {
  const Theme& theme = canvas.theme;
  const std::string course(kCourses.at(number));
  const std::string id = "courses/" + course;
  const std::span<const Page> stops = context.lesson().course(course);
  const auto seen = std::ranges::count_if(
      stops, [&](const Page& stop) { return context.state.guide.seen.contains(context.lesson().index_of(stop)); });
  canvas.box(id + "/box", card, {{}, theme.frame, kCardCorner});
  add_click(canvas, id, card, Action(guide::open_course, kCourses.at(number))).highlight = kCardCorner;

  Rect area = card.inset(kMargin, 10);
  Rect heading = area.take_top(30, 4);
  const Vec2 disc = heading.take_left(26, kGap).centre();
  canvas.dot(id + "/disc", disc, 13, theme.accent);
  canvas.text(id + "/number", disc, std::to_string(number + 1), bold(kBodyText, theme.panel, Align::centre));
  canvas.label(id + "/name", heading, context.say(course + ".name"), within(heading.w, bold(kLeadText)));
  Rect progress = area.take_bottom(18, 4);
  canvas.take_label(id + "/seen", progress, kGap,
                    context.say("revise.courses.seen", {{"seen", seen}, {"count", stops.size()}}),
                    {kNoteText, theme.muted, Align::right});
  draw_bar(canvas, id, progress.at_most(INFINITY, 6), 1.0F * seen / stops.size(), {}, theme.accent);
  const std::string about = context.say(course + ".about");
  canvas.paragraph(id + "/about", area, about, canvas.fitted(area, about, {kLargeText, theme.muted}));
}

void course_list(Stage& stage, float /*t*/) {
  draw_scrolled(stage.canvas, "lesson", stage.area.inset(kGap, 0), scroll_of(stage.scene.view, &View::lesson_scroll),
                [&](Canvas& canvas, Rect area) {
                  const float top = area.y;
                  const int columns = area.w >= 660 ? 2 : 1;
                  canvas.take_paragraph(
                      "lesson/title", area, kMargin, stage.say("revise.courses.title"),
                      as(Role::heading, bold(columns > 1 ? kDisplayText : kHeadingText, Align::centre)));
                  Rect row;
                  for (std::size_t number = 0; number + 1 < kCourses.size(); ++number) {
                    if (number % columns == 0) row = area.take_top(136, 12);
                    draw_course_card(canvas, stage, number, row.column(number % columns, columns, 12).inset(1));
                  }
                  draw_button(canvas, "courses/revise", area.take_top(kTouchSize + 4, kGap).at_most(340, INFINITY),
                              button_for(stage, "revise.courses.revise", Action(guide::open, "revise"), Icon::right)
                                  .styled(Button::Look::filled, kLargeText));
                  return area.y - top;
                });
}

}  // namespace

std::vector<Page> all_stops() {
  const auto index = [](std::string_view id, DrawPicture draw, std::vector<const AnyMeasurement*> needs) {
    return Page{.id = id, .draw = draw, .prediction = Page::Prediction::of_other_models, .needs = std::move(needs)};
  };
  std::array<std::vector<Page>, kCourses.size()> courses = {
      guided_path(),
      learns_course(),
      copies_course(),
      cache_course(),
      turning_course(),
      assistant_course(),
      {index("courses", course_list, {}), index("revise", revision_page, {&kMarks})}};
  std::vector<Page> stops;
  for (std::size_t number = 0; number < courses.size(); ++number) {
    for (Page& stop : courses.at(number)) stop.course = kCourses.at(number);
    append(stops, courses.at(number));
  }
  return stops;
}

void draw_text_stepper(Stage& stage, const Rect& area, const std::string& name,
                       const std::vector<std::pair<std::string, std::string>>& texts) {
  const auto now =
      std::ranges::find(texts, stage.scene.inputs.input.text, &std::pair<std::string, std::string>::second);
  draw_stepper(stage, "dial/text", area, name, now == texts.end() ? "" : now->first,
               now == texts.end() ? 0 : static_cast<int>(now - texts.begin()), static_cast<int>(texts.size()),
               [texts](int to) -> Action {
                 return [text = texts[to].second](AppState& state) {
                   if (text != state.scene.inputs.input.text) actions::set_text(state, text, TextOrigin::listed);
                   guide::seek(state, 1);
                 };
               });
}

}  // namespace llmx
