#include <fmt/format.h>
#include "app/state/deck_editing.hpp"
#include "app/state/files/scene_file.hpp"
#include "app/state/presenting.hpp"
#include "app/story/panels/panels.hpp"
#include "app/story/parts/forms.hpp"
#include "app/story/presenter/presenter.hpp"

namespace llmx {
namespace {

constexpr float kRowHeight = 27;

Button add_button(const Context& context) {
  const auto add = [still = capture(context.scene, context.results),
                    title = plain_text(lesson_title(context))](Scene& scene) { decks::add_slide(scene, still, title); };
  return {"Add this scene",
          Icon::plus,
          context.results.run ? add : Action(),
          {},
          "What is on screen becomes the next scene",
          Button::Look::filled};
}

Menu cue_menu(const Scene& scene, const Still& shown) {
  const auto add = [](const Cue& cue) -> Action { return [cue](Scene& edited) { decks::add_cue(edited, cue); }; };
  const Still prepared = decks::prepared_state(scene);
  const Cue change = cue_between(prepared, shown);
  Menu menu;
  if (change == Cue()) {
    menu.items.push_back({"To script a change, first make it: drag a gain, say"});
  } else {
    menu.items.push_back({"What I changed on screen", literal(excerpt(cue_summary(change), 60)), add(change)});
  }
  if (const auto rest = prepared.moment.next_rest())
    menu.items.push_back({"Play the next beat", "", add({.moment = rest})});
  if (prepared.moment.step != kFirstStep)
    menu.items.push_back({"Ask this step's question", "", add({.quiz = Quiz::asked})});
  menu.items.push_back(
      {"Ask my own question", "hides the prediction", add({.quiz = Quiz::asked, .caption = "What comes next?"})});
  if (scene.lecture.quiz == Quiz::asked) menu.items.push_back({"Reveal the answer", "", add({.quiz = Quiz::revealed})});
  menu.items.push_back({"Only change the caption", "", add({})});
  return menu;
}

void draw_script(Canvas& canvas, const Context& context, const Slide& slide, Rect& area) {
  const Theme& theme = canvas.theme;
  const Lecture& lecture = context.scene.lecture;
  for (int done = 0; done <= std::ssize(slide.script); ++done) {
    const std::string id = fmt::format("deck/click{}", done);
    Rect row = area.take_top(23);
    const std::string summary = done == 0 ? "The scene opens" : cue_summary(slide.script[done - 1]);
    if (done == lecture.cues) canvas.box(id, row, {theme.accent_wash, {}, 5});
    add_click(
        canvas, id, row, [at = lecture.slide, done](Scene& scene) { lectures::go_to(scene, at, done); },
        literal(summary));
    if (done > 0 && done == lecture.cues)
      draw_button(canvas, "deck/remove-click", row.take_right(23),
                  {"", Icon::close, decks::remove_cue, {}, "Remove this click", Button::Look::plain});
    draw_icon(canvas, id + "/icon", Icon::right, row.take_left(18).centre(), theme.muted);
    canvas.text(id + "/token", row.left_middle(), literal(summary), {13, {}, Align::left, false, row.w});
  }
  const auto menu = [scene = context.scene, shown = capture(context.scene, context.results)] {
    return cue_menu(scene, shown);
  };
  area.take_top(4);
  draw_button(canvas, "deck/add-click", area.take_top(26, 6),
              {"Add a click", Icon::down, {}, menu, "What the clicker does next"});
}

void draw_slide_editor(Canvas& canvas, const Context& context, const Slide& slide, Rect& area) {
  const Scene& scene = context.scene;
  const auto setter = [](std::string Slide::* field) {
    return [field](Scene& edited, const std::string& text) {
      decks::edit_slide(edited, [&](Slide& own) { own.*field = text; });
    };
  };
  draw_field(canvas, scene, "deck/title", area.take_top(27, 5), {slide.title, "Title", setter(&Slide::title)});
  draw_field(canvas, scene, "deck/notes", area.take_top(88, 6),
             {slide.notes, "Notes, for you and the handout", setter(&Slide::notes), TextBox::Kind::lines});
  draw_script(canvas, context, slide, area);
  const std::string& caption = scene.lecture.cues > 0 ? slide.script[scene.lecture.cues - 1].caption : slide.caption;
  draw_field(canvas, scene, "deck/caption", area.take_top(27, 6),
             {caption, "Caption here: the lesson's own", decks::set_caption});

  Rect row = area.take_top(28, 10);
  const auto replace = [still = capture(scene, context.results)](Scene& edited) {
    decks::edit_slide(edited, [&](Slide& own) { own.still = still; });
    lectures::go_to(edited, edited.lecture.slide, 0);
  };
  const auto move = [&](int direction) {
    const int to = scene.lecture.slide + direction;
    return to < 0 || to >= std::ssize(scene.lecture.deck->slides)
               ? Action()
               : Action([direction](Scene& edited) { decks::move_slide(edited, direction); });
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
    const bool current = index == context.scene.lecture.slide;
    const bool lacks_model = context.scene.lecture.missing.contains(slide.still.model.source);
    Rect row = area.take_top(kRowHeight);
    canvas.box(id + "/rule", {row.x, row.y, row.w, 1}, {theme.border});
    add_click(
        canvas, id, row.inset(-4, 1), [index](Scene& scene) { lectures::go_to(scene, index, 0); },
        lacks_model ? "Its model is not on this computer." : "");
    canvas.text(id + "/number", row.take_left(26).left_middle(), std::to_string(index + 1),
                {13, current ? theme.accent : theme.muted, Align::left, current});
    canvas.text(id + "/token", row.left_middle(), literal(excerpt(slide.title, 100)),
                {14, lacks_model ? theme.warning : Color(), Align::left, current, row.w});
    if (current) draw_slide_editor(canvas, context, slide, area);
  }
  return area.y - top;
}

void draw_introduction(Canvas& canvas, const Context& context, Rect area) {
  area.take_top(canvas.paragraph("deck/about", area, context.say("common.deck"), {14}), 14);
  if (context.scene.lecture.deck) return;
  for (const ShippedDeck& deck : kShippedDecks) {
    const auto open = [deck](Scene& scene) { scene.paperwork.errand = {Errand::Kind::open, deck.name}; };
    draw_button(canvas, std::string("deck/") + deck.name, area.take_top(32, 6), {deck.title, Icon::none, open});
  }
}

}  // namespace

void draw_deck_panel(Canvas& canvas, const Context& context, Rect area) {
  const Scene& scene = context.scene;
  const Lecture& lecture = scene.lecture;
  Rect heading = area.take_top(24, 4);
  const auto hide = [](Scene& edited) { edited.lecture.shows_panel = false; };
  draw_button(canvas, "deck/close", heading.take_right(24).moved(6, 0),
              {"", Icon::close, hide, {}, "Back to the lesson (D)", Button::Look::plain});
  canvas.text("deck/heading", heading.left_middle(), lecture.has_unsaved_changes() ? "DECK · NOT SAVED" : "DECK",
              {kSmallText, canvas.theme.accent, Align::left, true});

  Rect buttons = area.take_bottom(30, 8);
  if (lecture.deck) {
    const auto save = [path = lecture.deck->path](Scene& edited) {
      edited.paperwork.errand = {Errand::Kind::save_deck, path};
    };
    draw_button(canvas, "deck/save", buttons.take_right(64, 6),
                {"Save", Icon::none, save, {}, "With its sandbox models (Ctrl+S)"});
    const auto rename = [](Scene& edited, const std::string& text) {
      decks::edit(edited, [&](Deck& deck) { deck.title = text; });
    };
    draw_field(canvas, scene, "deck/name", area.take_top(27, 8), {lecture.deck->title, "The deck's title", rename});
  }
  draw_button(canvas, "deck/add", buttons, add_button(context));
  if (lectures::current_slide(scene) == nullptr) return draw_introduction(canvas, context, area);

  // The scroll counts from the current scene, which so stays in view when another is chosen.
  const float anchor = kRowHeight * (lecture.slide - 1.0F);
  draw_scrolled(
      canvas, "deck/list", area, anchor + lecture.scroll,
      [anchor](Scene& edited, float to) { edited.lecture.scroll = to - anchor; },
      [&](Canvas& page, const Rect& room) { return draw_slides(page, context, *lecture.deck, room); });
}

}  // namespace llmx
