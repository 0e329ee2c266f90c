#include "app/state/shortcuts.hpp"
#include "app/story/panels/panels.hpp"

namespace llmx {

void draw_invitation(Canvas& canvas, const Context& context, const Rect& stage) {
  const Scene& scene = context.scene;
  if (scene.invitation == Invitation::none || !context.results.run || context.results.model.training) return;
  const auto slider =
      std::ranges::find(canvas.drawing.controls, fmt::format("gain{}", context.run().head), &Control::id);
  if (slider == canvas.drawing.controls.end() || scene.view.enlarged) return;

  const Theme& theme = canvas.theme;
  const Rect target = slider->rect;
  const bool first = scene.invitation == Invitation::drag;
  const std::string text = context.say(first ? "common.invitation" : "common.invitation.next");
  const TextStyle style{14, theme.panel};
  const float text_height = canvas.paragraph_height(228, text, style);
  const Rect bubble{std::clamp(target.mid_x() - 140, stage.x + 8, stage.right() - 288), target.bottom() + 34, 280,
                    text_height + 58};
  const auto on_top = canvas.overlay();
  if (first) {
    canvas.box("invitation/ring", target.inset(-4, -1), {{}, theme.accent, 10, 2.5F});
    canvas.arrow("invitation/arrow", {target.mid_x(), bubble.y}, {target.mid_x(), target.bottom() + 2}, theme.accent,
                 3);
  }
  canvas.box("invitation", bubble, {theme.accent, {}, 10});
  canvas.control("invitation", bubble);
  Rect area = bubble.inset(14, 10);
  const auto close = [](Scene& edited) { edited.invitation = Invitation::none; };
  draw_button(canvas, "invitation/close", {bubble.right() - 32, bubble.y + 6, 26, 26},
              {"", Icon::close, close, {}, "", Button::Look::filled});
  draw_button(canvas, "invitation/begin", area.take_bottom(28),
              {context.say("common.invitation.begin"), Icon::right, [](Scene& edited) {
                 edited.interventions = {};
                 actions::open_step(edited, kFirstStep);
               }});
  canvas.paragraph("invitation/text", {area.x, area.y, 228, text_height}, text, style);
}

void draw_help(Canvas& canvas, const Context& context, const Rect& screen) {
  constexpr float kRowHeight = 26;
  const Theme& theme = canvas.theme;
  const auto on_top = canvas.overlay();
  std::vector<Shortcut> keys = shortcuts(context.results);
  std::erase_if(keys, [](const Shortcut& shortcut) { return shortcut.description.empty(); });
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
