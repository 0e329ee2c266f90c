// Picking a scene in front of the room.
#include "app/drawing/formulas/user_text.hpp"
#include "app/state/presenting.hpp"
#include "app/views/presenter/presenter.hpp"

namespace llmx {
namespace {

constexpr int kOverviewRows = 6;

std::string subject_of(const Words& say, const Slide& slide) {
  if (slide.plain) return say.choice("deck.kind", slide.plain->kind, PlainSlide::kKindNames);
  if (slide.scene.shows_lab()) return say("deck.lab");
  if (slide.scene.compare()) return say("deck.comparison");
  return slide.scene.shows_map() ? say("deck.map") : say("deck.step", {{"step", slide.scene.moment.step}});
}

void draw_scene_card(Canvas& canvas, const AppState& state, int index, const Rect& card, bool is_chosen) {
  const Theme& theme = canvas.theme;
  const Slide& slide = state.deck.current->slides[index];
  const std::string id = fmt::format("overview/scene{}", index + 1);
  const bool opens_part = slide.plain && slide.plain->kind <= PlainSlide::Kind::section;
  canvas.box(id + "/card", card,
             {opens_part ? theme.accent_wash : theme.panel, is_chosen ? theme.accent : theme.frame, 7,
              is_chosen ? 3.0F : 1.0F});
  add_click(canvas, id, card, Action(presenting::go_to, index, 0));
  Rect area = card.inset(8, 4);
  const Rect top = area.take_top(18);
  canvas.label(id + "/number", top, std::to_string(index + 1), bold(kBodyText, theme.accent));
  canvas.label(id + "/subject", top,
               index == state.deck.slide ? state.words()("deck.on_screen") : subject_of(state.words(), slide),
               {kSmallText, theme.muted, Align::right});
  const TextStyle style{kNoteText, {}, Align::left, opens_part};
  std::size_t bytes = 80;
  while (bytes > 8 && canvas.paragraph_height(area.w, slide_title(slide, bytes), style) > area.h) bytes -= 4;
  canvas.paragraph(id + "/title", area, slide_title(slide, bytes), style);
}

std::string prompt_of(const AppState& state, const SceneChoice& choice) {
  const std::vector<Slide>& slides = state.deck.current->slides;
  if (choice.digits.empty())
    return choice.shows_all ? state.words()("deck.arrows_number_then")
                            : state.words()("deck.go_scene_type", {{"count", slides.size()}});
  if (!presenting::is_valid_choice(state))
    return state.words()("deck.there_no_scene", {{"number", choice.digits}, {"count", slides.size()}});
  return state.words()("deck.go_to_scene",
                       {{"number", choice.digits}, {"title", Markup(slide_title(slides[choice.slide], 60))}});
}

}  // namespace

std::string slide_title(const Slide& slide, std::size_t bytes) {
  if (!slide.plain) return literal(excerpt(slide.title, bytes));
  return slide.title.empty() && slide.plain->picture ? literal(excerpt(slide.plain->picture->name, bytes))
                                                     : with_formulas(excerpt(slide.title, bytes));
}

void draw_scene_choice(Canvas& canvas, const AppState& state, const SceneChoice& choice, const Rect& screen) {
  const Theme& theme = canvas.theme;
  if (!choice.shows_all) {
    const Rect box = screen.inset(12).take_bottom(40).at_most(520, 40);
    canvas.box("choice/box", box, {theme.ink, {}, kCardCorner});
    canvas.label("choice", box, prompt_of(state, choice), within(box.w - 24, {kLargeText, theme.panel, Align::centre}));
    return;
  }
  constexpr int kOnPage = presenting::kOverviewColumns * kOverviewRows;
  const auto count = static_cast<int>(state.deck.current->slides.size());
  const int first = (presenting::is_valid_choice(state) ? choice.slide : state.deck.slide) / kOnPage * kOnPage;
  const int end = std::min(count, first + kOnPage);
  Rect area = screen.inset(12, 6);
  Rect heading = area.take_top(30, 6);
  canvas.take_label("overview/title", heading, 20,
                    count > kOnPage
                        ? state.words()("deck.scenes_to_of", {{"first", first + 1}, {"end", end}, {"count", count}})
                        : state.words()("deck.all_scenes"),
                    bold(kHeadingText));
  canvas.label("choice", heading, prompt_of(state, choice), within(heading.w, {kBodyText, theme.muted, Align::right}));
  const auto turn = [&](const Pointer& pointer) {
    return Action(presenting::move_choice,
                  pointer.wheel < 0 ? presenting::kOverviewColumns : -presenting::kOverviewColumns);
  };
  for (int index = first; index < end; ++index) {
    const int line = (index - first) / presenting::kOverviewColumns;
    const Rect row = area.row(line, kOverviewRows, 6);
    draw_scene_card(canvas, state, index,
                    row.column(index % presenting::kOverviewColumns, presenting::kOverviewColumns, 6),
                    index == choice.slide);
    canvas.drawing.controls.back().on_wheel = turn;
  }
}

}  // namespace llmx
