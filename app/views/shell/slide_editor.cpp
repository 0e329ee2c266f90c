// The part of the deck panel that edits the current scene.
#include <ranges>
#include "app/formats/capture.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/presenting.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

Menu cue_menu(const AppState& state, const Scene& shown) {
  const Words& say = state.words();
  const Scene prepared = decks::prepared_state(state);
  const Cue change = cue_between(prepared, shown);
  // Every kind of click also makes the changes that are on screen, which adding it would otherwise take back.
  const auto add = [&](const Cue& own) -> Action {
    Cue cue = change;
    cue.quiz = own.quiz;
    cue.caption = own.caption;
    if (own.moment) std::tie(cue.moment, cue.map) = std::tie(own.moment, own.map);
    return Action(decks::add_cue, cue);
  };
  Menu menu;
  if (change == Cue()) {
    menu.add({say("deck.script_change_first")});
  } else {
    menu.add({say("deck.what_i_changed"), literal(excerpt(cue_summary(say, change, *state.lesson), 60)), add({})});
  }
  if (const auto rest = state.lesson->next_rest(shown.moment))
    menu.add({say("deck.play_next_beat"), "", add({.moment = rest})});
  if (state.lesson->chapter(shown.moment.step).question)
    menu.add({say("deck.add_step_question"), "", add({.quiz = Quiz::asked})});
  menu.add({say("deck.ask_my_own"), say("deck.hides_the_prediction"),
            add({.quiz = Quiz::asked, .caption = say.plain("deck.what_comes_next")})});
  if (state.presentation.quiz == Quiz::asked || state.presentation.opens_hidden)
    menu.add({say("deck.add_reveal"), "", add({.quiz = Quiz::revealed})});
  if (change == Cue()) menu.add({say("deck.only_change_caption"), "", add({})});
  return menu;
}

void draw_script(Canvas& canvas, const Context& context, const Slide& slide, Rect& area) {
  const Theme& theme = canvas.theme;
  const std::string opening =
      context.say(slide.hides_prediction ? "deck.opens_prediction_hidden" : "deck.the_scene_opens");
  for (int done = 0; done <= std::ssize(slide.script); ++done) {
    const std::string id = fmt::format("deck/click{}", done);
    Rect row = area.take_top(23);
    const std::string summary = done == 0 ? opening : cue_summary(context, slide.script[done - 1], context.lesson());
    if (done == context.state.deck.cues) canvas.box(id, row, {theme.accent_wash, {}, kCorner});
    add_click(canvas, id, row, Action(presenting::go_to, context.state.deck.slide, done), literal(summary));
    if (done > 0 && done == context.state.deck.cues)
      draw_button(canvas, "deck/remove-click", row.take_right(23),
                  close_button(context, "deck.remove_this_click", decks::remove_cue));
    draw_icon(canvas, id + "/icon", Icon::right, row.take_left(18).centre(), theme.muted);
    canvas.label(id + "/text", row, literal(summary), within(row.w, {kNoteText}));
  }
  const auto menu = [state = context.state, shown = capture(context.state, context.results)] {
    return cue_menu(state, shown);
  };
  area.take_top(4);
  draw_button(canvas, "deck/add-click", area.take_top(26, 6),
              button_for(context, "deck.add_a_click", {}, Icon::down).opening(menu));
}

void draw_lines_field(Canvas& canvas, const Context& context, const std::string& id, Rect& area, Field field) {
  field.kind = TextBox::Kind::lines;
  const float height = field_height(canvas, area.w, field.text, context.field_focus().id == id);
  draw_field(canvas, context.field_focus(), id, area.take_top(height, 6), field);
}

void draw_plain_fields(Canvas& canvas, const Context& context, const PlainSlide& plain, Rect& area) {
  const std::array<std::string, 4> hints = {context.say("deck.under_title_your"),
                                            context.say("deck.line_under_heading"), context.say("deck.points_hint"),
                                            context.say("deck.line_under_picture")};
  const auto set_text = [](AppState& state, const std::string& text) {
    decks::edit_slide(state, [&](Slide& slide) {
      if (slide.plain) slide.plain->text = text;
    });
  };
  draw_lines_field(canvas, context, "deck/text", area,
                   {plain.text, hints.at(static_cast<std::size_t>(plain.kind)), set_text});
  if (!plain.picture) return;
  const auto replace = [](AppState& state) {
    presenting::go_to(state, state.deck.slide, 0);
    request_file(state, {FileRequest::Kind::replace_picture});
  };
  draw_button(canvas, "deck/picture", area.take_top(26, 6),
              {context.say("deck.another_picture"), Icon::none, replace, {}, literal(plain.picture->name)});
}

/// For the question that the scene's opening or the current click asks.
void draw_choice_fields(Canvas& canvas, const Context& context, const Choices& choices, Rect& area) {
  const auto set_texts = [right = choices.right](AppState& state, const std::string& typed) {
    Choices edited;
    for (const auto line : std::views::split(typed, '\n') | std::views::take(Choices::kMost))
      edited.texts.emplace_back(line.begin(), line.end());
    if (right && *right < std::ssize(edited.texts)) edited.right = right;
    decks::set_choices(state, edited);
  };
  draw_lines_field(canvas, context, "deck/choices", area,
                   {joined(choices.texts, "\n"), context.say("deck.choices_hint"), set_texts});
  if (choices.texts.empty()) return;
  Menu menu{{{context.say("deck.no_right_choice"), "", Action(decks::set_choices, {choices.texts}), !choices.right}}};
  for (int at = 0; at < std::ssize(choices.texts); ++at)
    menu.add({literal(excerpt(choices.texts[at], 60)), "", Action(decks::set_choices, {choices.texts, at}),
              choices.right == at});
  const std::string chosen =
      choices.right ? context.say("deck.right_choice", {{"choice", excerpt(choices.texts[*choices.right], 40)}})
                    : context.say("deck.no_right_choice");
  draw_button(canvas, "deck/right", area.take_top(26, 6), dropdown(chosen, [menu] { return menu; }));
}

Menu slide_menu(const Words& say, const Slide& slide) {
  Menu menu{{{say("deck.duplicate"), "", decks::duplicate_slide}, {say("deck.remove"), "", decks::remove_slide}}};
  if (slide.plain) return menu;
  const auto hide = Action(decks::set_hides_prediction, !slide.hides_prediction);
  const auto flip_optional = [](AppState& state) {
    decks::edit_slide(state, [](Slide& own) { own.is_optional = !own.is_optional; });
  };
  menu.add({say("deck.open_prediction_hidden"), "", hide, slide.hides_prediction});
  menu.add({say("deck.optional"), say("deck.handouts_skip_if"), flip_optional, slide.is_optional});
  return menu;
}

void draw_slide_buttons(Canvas& canvas, const Context& context, const Slide& slide, Rect row) {
  const OpenDeck& deck = context.state.deck;
  const auto move = [&](int direction) {
    const int to = deck.slide + direction;
    return to < 0 || to >= std::ssize(deck.current->slides) ? Action() : Action(decks::move_slide, direction);
  };
  const auto replace = [scene = capture(context.state, context.results)](AppState& state) {
    decks::edit_slide(state, [&](Slide& own) { own.scene = scene; });
    presenting::go_to(state, state.deck.slide, 0);
  };
  if (!slide.plain) take_button(canvas, "deck/update", row, Align::left, button_for(context, "deck.update", replace));
  take_button(canvas, "deck/up", row, Align::left, button_for(context, "deck.move_it_earlier", move(-1), Icon::up));
  take_button(canvas, "deck/down", row, Align::left, button_for(context, "deck.move_it_later", move(1), Icon::down));
  take_button(
      canvas, "deck/more", row, Align::right,
      button_for(context, "deck.more", {}, Icon::down).opening([menu = slide_menu(context, slide)] { return menu; }));
}

}  // namespace

void draw_slide_editor(Canvas& canvas, const Context& context, const Slide& slide, Rect& area) {
  const auto setter = [](std::string Slide::* field) {
    return [field](AppState& state, const std::string& text) {
      decks::edit_slide(state, [&](Slide& own) { own.*field = text; });
    };
  };
  draw_field(canvas, context.field_focus(), "deck/title", area.take_top(27, 5),
             {slide.title, context.say("deck.title"), setter(&Slide::title)});
  if (slide.plain) draw_plain_fields(canvas, context, *slide.plain, area);
  draw_lines_field(canvas, context, "deck/notes", area,
                   {slide.notes, context.say("deck.notes_you_your"), setter(&Slide::notes)});
  if (!slide.plain) {
    const int cues = context.state.deck.cues;
    draw_script(canvas, context, slide, area);
    draw_field(canvas, context.field_focus(), "deck/caption", area.take_top(27, 6),
               {cues > 0 ? slide.script[cues - 1].caption : slide.caption, context.say("deck.caption_here_lesson"),
                decks::set_caption});
    if (cues > 0 ? slide.script[cues - 1].quiz == Quiz::asked && !slide.script[cues - 1].caption.empty()
                 : slide.hides_prediction)
      draw_choice_fields(canvas, context, cues > 0 ? slide.script[cues - 1].choices : slide.choices, area);
  }
  draw_slide_buttons(canvas, context, slide, area.take_top(28, 10));
}

}  // namespace llmx
