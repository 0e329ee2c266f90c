#include "app/state/shortcuts.hpp"
#include "app/story/panels/panels.hpp"

namespace llmx {

void draw_help(Canvas& canvas, const Context& context, const Rect& screen) {
  constexpr float kRowHeight = 26;
  const Theme& theme = canvas.theme;
  const auto on_top = canvas.overlay();
  const std::vector<Shortcut> keys = shortcuts(context.results);
  const Action close = [](Scene& scene) { scene.view.help = false; };
  canvas.drawing.controls.clear();
  canvas.drawing.text_box.reset();
  canvas.box("help/shade", screen, {theme.ink.faded(0.35F)});
  add_click(canvas, "help/shade", screen, close).highlight.reset();

  const Rect card = screen.at_most(900, keys.size() * kRowHeight + 90);
  canvas.box("help/card", card, {theme.panel, theme.border, 10});
  Rect area = card.inset(28, 20);
  Rect heading = area.take_top(32, 10);
  take_button(canvas, "help/close", heading, Align::right, {"Close", Icon::close, close});
  canvas.text("help/title", heading.left_middle(), "How to explore", {20, {}, Align::left, true});
  canvas.paragraph("help/text", area.take_left(area.w * 0.56F, 36), context.say("common.help"), {14});
  for (const Shortcut& shortcut : keys) {
    Rect row = area.take_top(kRowHeight);
    const std::string id = "help/" + shortcut.key;
    const Rect cap = row.take_left(64, 12).inset(0, 2);
    canvas.box(id + "/cap", cap, {theme.backdrop, theme.border, 5});
    canvas.text(id, cap.centre(), literal(shortcut.key), {kSmallText, {}, Align::centre, true});
    canvas.text(id + "/does", row.left_middle(), shortcut.description, {14});
  }
}

}  // namespace llmx
