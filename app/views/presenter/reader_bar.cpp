#include "app/state/deck_editing.hpp"
#include "app/state/presenting.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

/// The overview is a grid that needs a wide screen, so a narrow one gets a list.
Button scenes_button(const Canvas& canvas, const Context& context) {
  if (!canvas.is_narrow) return button_for(context, "window.all_scenes", Action(presenting::begin_choice, true));
  const OpenDeck& deck = context.state.deck;
  const auto menu = [slides = deck.current, shown = deck.slide] {
    Menu items;
    for (int at = 0; at < std::ssize(slides->slides); ++at)
      items.add({fmt::format("{}  {}", at + 1, slide_title(slides->slides[at], 80)), "",
                 Action(presenting::go_to, at, 0), at == shown});
    return items;
  };
  return dropdown(fmt::format("{} / {}", deck.slide + 1, deck.current->slides.size()), menu, kLargeText,
                  context.say("window.all_scenes"));
}

}  // namespace

void draw_reader_bar(Canvas& canvas, const Context& context, Rect area) {
  const OpenDeck& deck = context.state.deck;
  const Slide* slide = presenting::current_slide(context.state);
  const bool has_clicks = slide != nullptr && deck.cues < std::ssize(slide->script);
  const bool reveals = has_clicks && slide->script[deck.cues].quiz == Quiz::revealed;
  const bool has_next = slide == nullptr || has_clicks || deck.slide + 1 < std::ssize(deck.current->slides);
  const bool has_back = slide == nullptr || deck.slide > 0 || deck.cues > 0;
  const float size = canvas.prose_size(kNoteText);
  canvas.box("reader/rule", {area.x, area.y, area.w, 1}, {canvas.theme.border});
  area = area.inset(canvas.is_narrow ? kGap : 12, 3);
  Button back = button_for(context, "window.back", has_back ? presenting::previous : Action());
  Button close = button_for(context, deck.is_published ? "window.explore_by_myself" : "labels.close",
                            deck.is_published ? decks::close : presenting::stop);
  if (canvas.is_narrow) {
    back = {.icon = Icon::left, .action = back.action, .name = back.label};
    close = {.icon = Icon::close, .action = close.action, .name = close.label};
  }
  take_button(canvas, "reader/next", area, Align::right,
              button_for(context, reveals ? "window.show_the_answer" : "window.next",
                         has_next ? presenting::next : Action(), Icon::right)
                  .styled(filled_if(has_next), size));
  take_button(canvas, "reader/back", area, Align::right, back);
  if (slide != nullptr && deck.current->slides.size() > 1)
    take_button(canvas, "reader/scenes", area, Align::left, scenes_button(canvas, context));
  const bool is_windowed = context.state.presentation.is_windowed;
  if (!canvas.is_narrow)
    take_button(canvas, "reader/screen", area, Align::left,
                button_for(context, "window.full_screen", is_windowed ? presenting::start : presenting::stop)
                    .styled(chosen_if(!is_windowed)));
  if (!context.state.window.is_embedded) take_button(canvas, "reader/close", area, Align::left, close);
}

}  // namespace llmx
