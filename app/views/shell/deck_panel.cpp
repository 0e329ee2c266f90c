#include <fmt/format.h>
#include "app/state/deck_editing.hpp"
#include "app/state/files/scene_file.hpp"
#include "app/state/presenting.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

constexpr float kSlideRowHeight = 27;

Button add_button(const Context& context) {
  const auto add = [scene = capture(context.state, context.results), title = plain_text(lesson_title(context))](
                       AppState& state) { decks::add_slide(state, scene, title); };
  return {"Add this scene",
          Icon::plus,
          context.results.run ? add : Action(),
          {},
          "What is on screen becomes the next scene",
          Button::Look::filled};
}

Menu cue_menu(const AppState& state, const Scene& shown) {
  const auto add = [](const Cue& cue) -> Action { return [cue](AppState& edited) { decks::add_cue(edited, cue); }; };
  const Scene prepared = decks::prepared_state(state);
  const Cue change = cue_between(prepared, shown);
  Menu menu;
  if (change == Cue()) {
    menu.items.push_back({"To script a change, first make it: drag a gain, say"});
  } else {
    menu.items.push_back(
        {"What I changed on screen", literal(excerpt(cue_summary(change, *state.lesson), 60)), add(change)});
  }
  if (const auto rest = state.lesson->next_rest(prepared.moment))
    menu.items.push_back({"Play the next beat", "", add({.moment = rest})});
  if (state.lesson->chapter(prepared.moment.step).question)
    menu.items.push_back({"Ask this step's question", "", add({.quiz = Quiz::asked})});
  menu.items.push_back(
      {"Ask my own question", "hides the prediction", add({.quiz = Quiz::asked, .caption = "What comes next?"})});
  if (state.presentation.quiz == Quiz::asked)
    menu.items.push_back({"Reveal the answer", "", add({.quiz = Quiz::revealed})});
  menu.items.push_back({"Only change the caption", "", add({})});
  return menu;
}

void draw_script(Canvas& canvas, const Context& context, const Slide& slide, Rect& area) {
  const Theme& theme = canvas.theme;
  for (int done = 0; done <= std::ssize(slide.script); ++done) {
    const std::string id = fmt::format("deck/click{}", done);
    Rect row = area.take_top(23);
    const std::string summary = done == 0 ? "The scene opens" : cue_summary(slide.script[done - 1], context.lesson());
    if (done == context.state.deck.cues) canvas.box(id, row, {theme.accent_wash, {}, 5});
    add_click(
        canvas, id, row, [at = context.state.deck.slide, done](AppState& state) { presenting::go_to(state, at, done); },
        literal(summary));
    if (done > 0 && done == context.state.deck.cues)
      draw_button(canvas, "deck/remove-click", row.take_right(23),
                  {"", Icon::close, decks::remove_cue, {}, "Remove this click", Button::Look::plain});
    draw_icon(canvas, id + "/icon", Icon::right, row.take_left(18).centre(), theme.muted);
    canvas.text(id + "/text", row.left_middle(), literal(summary), shortenable({13, {}, Align::left, false, row.w}));
  }
  const auto menu = [state = context.state, shown = capture(context.state, context.results)] {
    return cue_menu(state, shown);
  };
  area.take_top(4);
  draw_button(canvas, "deck/add-click", area.take_top(26, 6),
              {"Add a click", Icon::down, {}, menu, "What the clicker does next"});
}

void draw_slide_editor(Canvas& canvas, const Context& context, const Slide& slide, Rect& area) {
  const AppState& state = context.state;
  const auto setter = [](std::string Slide::* field) {
    return [field](AppState& edited, const std::string& text) {
      decks::edit_slide(edited, [&](Slide& own) { own.*field = text; });
    };
  };
  draw_field(canvas, context.field_focus(), "deck/title", area.take_top(27, 5),
             {slide.title, "Title", setter(&Slide::title)});
  draw_field(canvas, context.field_focus(), "deck/notes", area.take_top(88, 6),
             {slide.notes, "Notes, for you and the handout", setter(&Slide::notes), TextBox::Kind::lines});
  draw_script(canvas, context, slide, area);
  const std::string& caption = state.deck.cues > 0 ? slide.script[state.deck.cues - 1].caption : slide.caption;
  draw_field(canvas, context.field_focus(), "deck/caption", area.take_top(27, 6),
             {caption, "Caption here: the lesson's own", decks::set_caption});

  Rect row = area.take_top(28, 10);
  const auto replace = [scene = capture(state, context.results)](AppState& edited) {
    decks::edit_slide(edited, [&](Slide& own) { own.scene = scene; });
    presenting::go_to(edited, edited.deck.slide, 0);
  };
  const auto move = [&](int direction) {
    const int to = state.deck.slide + direction;
    return to < 0 || to >= std::ssize(state.deck.current->slides)
               ? Action()
               : Action([direction](AppState& edited) { decks::move_slide(edited, direction); });
  };
  take_button(canvas, "deck/update", row, Align::left,
              {"Update", Icon::none, replace, {}, "Let the scene open as the screen is now"});
  take_button(canvas, "deck/up", row, Align::left, {"", Icon::up, move(-1), {}, "Move it earlier"});
  take_button(canvas, "deck/down", row, Align::left, {"", Icon::down, move(1), {}, "Move it later"});
  take_button(canvas, "deck/remove", row, Align::right, {"Remove", Icon::none, decks::remove_slide});
}

float draw_slides(Canvas& canvas, const Context& context, const Deck& deck, Rect area) {
  const Theme& theme = canvas.theme;
  const float top = area.y;
  for (int index = 0; index < std::ssize(deck.slides); ++index) {
    const Slide& slide = deck.slides[index];
    const std::string id = fmt::format("deck/scene{}", index + 1);
    const bool current = index == context.state.deck.slide;
    const bool lacks_model = context.state.deck.missing.contains(slide.scene.inputs.model.source);
    Rect row = area.take_top(kSlideRowHeight);
    canvas.box(id + "/rule", {row.x, row.y, row.w, 1}, {theme.border});
    add_click(
        canvas, id, row.inset(-4, 1), [index](AppState& state) { presenting::go_to(state, index, 0); },
        lacks_model ? "Its model is not on this computer." : "");
    canvas.text(id + "/number", row.take_left(26).left_middle(), std::to_string(index + 1),
                {13, current ? theme.accent : theme.muted, Align::left, current});
    canvas.text(id + "/text", row.left_middle(), literal(excerpt(slide.title, 100)),
                shortenable({14, lacks_model ? theme.warning : Color(), Align::left, current, row.w}));
    if (current) draw_slide_editor(canvas, context, slide, area);
  }
  return area.y - top;
}

void draw_introduction(Canvas& canvas, const Context& context, Rect area) {
  area.take_top(canvas.paragraph("deck/about", area, context.say("common.deck"), {14}), 14);
  if (context.state.deck.current) return;
  for (const ShippedDeck& deck : kShippedDecks) {
    const auto open = [deck](AppState& state) { request_file(state, {FileRequest::Kind::open, deck.name}); };
    draw_button(canvas, std::string("deck/") + deck.name, area.take_top(32, 6), {deck.title, Icon::none, open});
  }
}

}  // namespace

void draw_deck_panel(Canvas& canvas, const Context& context, Rect area) {
  const AppState& state = context.state;
  Rect heading = area.take_top(24, 4);
  const auto hide = [](AppState& edited) { edited.deck.shows_panel = false; };
  draw_button(canvas, "deck/close", heading.take_right(24).moved(6, 0),
              {"", Icon::close, hide, {}, "Back to the lesson (D)", Button::Look::plain});
  canvas.text("deck/heading", heading.left_middle(), state.deck.has_unsaved_changes() ? "DECK · NOT SAVED" : "DECK",
              {kSmallText, canvas.theme.accent, Align::left, true});

  Rect buttons = area.take_bottom(30, 8);
  if (state.deck.current) {
    const auto save = [path = state.deck.current->path](AppState& edited) {
      request_file(edited, {FileRequest::Kind::save_deck, path});
    };
    draw_button(canvas, "deck/save", buttons.take_right(64, 6),
                {"Save", Icon::none, save, {}, "With its sandbox models (Ctrl+S)"});
    const auto rename = [](AppState& edited, const std::string& text) {
      decks::edit(edited, [&](Deck& deck) { deck.title = text; });
    };
    draw_field(canvas, context.field_focus(), "deck/name", area.take_top(27, 8),
               {state.deck.current->title, "The deck's title", rename});
  }
  draw_button(canvas, "deck/add", buttons, add_button(context));
  if (presenting::current_slide(state) == nullptr) return draw_introduction(canvas, context, area);

  // The scroll counts from the current scene, which so stays in view when another is chosen.
  const float anchor = kSlideRowHeight * (state.deck.slide - 1.0F);
  draw_scrolled(
      canvas, "deck/list", area, anchor + state.deck.scroll,
      [anchor](AppState& edited, float to) { edited.deck.scroll = to - anchor; },
      [&](Canvas& page, const Rect& room) { return draw_slides(page, context, *state.deck.current, room); });
}

}  // namespace llmx
