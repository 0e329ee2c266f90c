#include "app/state/shortcuts.hpp"
#include "app/story/panels/panels.hpp"
#include "app/story/parts/forms.hpp"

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
  const Theme& theme = canvas.theme;
  const auto on_top = canvas.overlay();
  std::vector<Shortcut> keys = shortcuts(context.scene, context.results);
  std::erase_if(keys, [](const Shortcut& shortcut) { return shortcut.description.empty(); });
  const bool presenting = context.scene.lecture.presenting;
  Rect area = draw_dialog(canvas, "help", screen, {presenting ? 400.0F : 900.0F, keys.size() * 26.0F + 82},
                          presenting ? "Keys" : "How to explore", [](Scene& scene) { scene.view.help = false; });
  const float row_height = area.h / keys.size();
  if (!presenting) canvas.paragraph("help/text", area.take_left(area.w * 0.56F, 36), context.say("common.help"), {14});
  for (const Shortcut& shortcut : keys) {
    Rect row = area.take_top(row_height);
    const std::string id = "help/" + shortcut.key;
    const Rect cap = row.take_left(64, 12).inset(0, 1.5F);
    canvas.box(id + "/cap", cap, {theme.backdrop, theme.border, 5});
    canvas.text(id, cap.centre(), literal(shortcut.key), {kSmallText, {}, Align::centre, true});
    canvas.text(id + "/does", row.left_middle(), shortcut.description, {14});
  }
}

}  // namespace llmx
