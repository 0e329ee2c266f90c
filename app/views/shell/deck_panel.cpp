#include <fmt/format.h>
#include "app/commands/commands.hpp"
#include "app/formats/capture.hpp"
#include "app/formats/scene_file.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/navigation.hpp"
#include "app/state/presenting.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

constexpr float kSlideRowHeight = 27;

Button add_button(const Context& context) {
  if (context.scene.shows_slide()) return button_for(context, "deck.set_up_scene", close_screen, Icon::right);
  const auto add = Action(decks::add_slide, capture(context.state, context.results), plain_text(lesson_title(context)));
  return button_for(context, "deck.add_this_scene", context.results.run ? add : Action(), Icon::plus)
      .styled(Button::Look::filled);
}

Menu plain_slide_menu(const Words& say) {
  const auto add = [](PlainSlide::Kind kind) { return Action(decks::add_plain_slide, kind); };
  const auto add_picture = Action(request_file, {FileRequest::Kind::open_picture});
  return {{{say("deck.slide_without_model")},
           {say("deck.title"), "", add(PlainSlide::Kind::title)},
           {say("deck.section"), "", add(PlainSlide::Kind::section)},
           {say("deck.points"), say("deck.with_formulas"), add(PlainSlide::Kind::points)},
           {say("deck.picture"), say("deck.png_or_jpeg"), add_picture}}};
}

/// Why a scene would fail in the room, as markup; empty if nothing is known against it.
std::string trouble_with(const Words& say, const OpenDeck& deck, int index) {
  const Slide& slide = deck.current->slides[index];
  const auto found = std::ranges::find(deck.problems, index, &DeckProblem::slide);
  if (found != deck.problems.end()) return literal(found->place() + ": " + found->text);
  return !slide.plain && deck.missing.contains(slide.scene.inputs.model.source) ? say("deck.model_not_computer") : "";
}

float draw_slides(Canvas& canvas, const Context& context, const Deck& deck, Rect area) {
  const Theme& theme = canvas.theme;
  const float top = area.y;
  for (int index = 0; index < std::ssize(deck.slides); ++index) {
    const Slide& slide = deck.slides[index];
    const std::string id = fmt::format("deck/scene{}", index + 1);
    const bool current = index == context.state.deck.slide;
    const std::string trouble = trouble_with(context, context.state.deck, index);
    Rect row = area.take_top(kSlideRowHeight);
    canvas.box(id + "/rule", {row.x, row.y, row.w, 1}, {theme.border});
    add_click(canvas, id, row.inset(-4, 1), Action(presenting::go_to, index, 0), trouble);
    canvas.label(id + "/number", row.take_left(26), std::to_string(index + 1),
                 {kNoteText, current ? theme.accent : theme.muted, Align::left, current});
    canvas.label(id + "/text", row, slide_title(slide, 100),
                 within(row.w, {kBodyText, trouble.empty() ? Color() : theme.warning, Align::left, current}));
    if (!current) continue;
    if (!trouble.empty()) canvas.take_paragraph("deck/trouble", area, 6, trouble, {kNoteText, theme.warning});
    draw_slide_editor(canvas, context, slide, area);
  }
  return area.y - top;
}

void draw_introduction(Canvas& canvas, const Context& context, Rect area) {
  canvas.take_paragraph("deck/about", area, 14, context.say("common.deck"), {kBodyText});
  if (context.state.deck.current) return;
  for (const char* deck : kShippedDecks) {
    const auto open = Action(request_file, {FileRequest::Kind::open, deck});
    draw_button(canvas, std::string("deck/") + deck, area.take_top(32, 6),
                {context.say(std::string("deck.shipped.") + deck), Icon::none, open});
  }
}

}  // namespace

void draw_deck_panel(Canvas& canvas, const Context& context, Rect area) {
  const AppState& state = context.state;
  Rect heading = area.take_top(24, 4);
  draw_button(canvas, "deck/close", heading.take_right(24).moved(6, 0),
              close_button(context, "deck.back_lesson", decks::toggle_panel));
  canvas.label("deck/heading", heading,
               context.say(state.deck.has_unsaved_changes() ? "deck.deck_not_saved" : "deck.deck"),
               bold(kSmallText, canvas.theme.accent));

  if (state.deck.current) {
    const Rect buttons = area.take_bottom(30, 6);
    draw_button(canvas, "deck/check", buttons.column(0, 2, 6),
                button_for(context, "deck.check",
                           state.deck.current->slides.empty() ? Action() : command_named("check_deck").action));
    const auto save = Action(request_file, {FileRequest::Kind::save_deck, state.deck.current->path});
    draw_button(canvas, "deck/save", buttons.column(1, 2, 6), button_for(context, "deck.save", save));
    const auto rename = [](AppState& edited, const std::string& text) {
      decks::edit(edited, [&](Deck& deck) { deck.title = text; });
    };
    draw_field(canvas, context.field_focus(), "deck/name", area.take_top(27, 8),
               {state.deck.current->title, context.say("deck.the_deck_title"), rename});
  }
  Rect adding = area.take_bottom(30, 8);
  draw_button(canvas, "deck/add-slide", adding.take_right(76, 6),
              button_for(context, "deck.slide", {}, Icon::down).opening([&say = context.words()] {
                return plain_slide_menu(say);
              }));
  draw_button(canvas, "deck/add", adding, add_button(context));
  if (presenting::current_slide(state) == nullptr) return draw_introduction(canvas, context, area);

  // The scroll counts from the current scene, which so stays in view when another is chosen.
  const float anchor = kSlideRowHeight * (state.deck.slide - 1.0F);
  // Long notes fold into a box of their own while they are edited, and that must be in view.
  const bool edits_lines = state.window.editing == "deck/notes" || state.window.editing == "deck/text";
  const float scroll = edits_lines ? std::min(state.deck.scroll, 3 * kSlideRowHeight) : state.deck.scroll;
  draw_scrolled(canvas, "deck/list", area,
                {anchor + scroll, [anchor](float to) { return assign(&OpenDeck::scroll, to - anchor); }},
                [&](Canvas& page, const Rect& room) { return draw_slides(page, context, *state.deck.current, room); });
}

}  // namespace llmx
