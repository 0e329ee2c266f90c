#include "app/commands/commands.hpp"
#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {

void draw_first_run_hint(Canvas& canvas, const Context& context, const Rect& stage) {
  const AppState& state = context.state;
  if (state.window.hint == FirstRunHint::none || !context.results.run || context.results.model.training) return;
  const auto slider =
      std::ranges::find(canvas.drawing.controls, fmt::format("gain{}", context.run().head), &Control::id);
  if (slider == canvas.drawing.controls.end() || state.scene.view.enlarged) return;

  const Theme& theme = canvas.theme;
  const Rect target = slider->rect;
  const bool first = state.window.hint == FirstRunHint::drag;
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
  const auto close = assign(&WindowState::hint, FirstRunHint::none);
  draw_button(canvas, "invitation/close", {bubble.right() - 32, bubble.y + 6, 26, 26},
              {"", Icon::close, close, {}, "", Button::Look::filled});
  draw_button(canvas, "invitation/begin", area.take_bottom(28),
              button_for(
                  context, "common.invitation.begin",
                  [](AppState& edited) {
                    edited.scene.inputs.interventions = {};
                    actions::open_step(edited, kFirstStep);
                  },
                  Icon::right));
  canvas.paragraph("invitation/text", {area.x, area.y, 228, text_height}, text, style);
}

void draw_help(Canvas& canvas, const Context& context, const Rect& screen) {
  const Theme& theme = canvas.theme;
  const auto on_top = canvas.modal();
  std::vector<Command> keys = active_commands(context.state, context.results);
  std::erase_if(keys, [&](const Command& command) { return !context.words().has("keys." + command.name); });
  const bool presenting = context.state.presentation.is_on;
  // A room's screen is low, so its keys stand in two columns.
  const std::size_t rows = presenting ? (keys.size() + 1) / 2 : keys.size();
  Rect area = draw_dialog(canvas, "help", screen, {presenting ? 760.0F : 900.0F, rows * 26.0F + 82},
                          context.say(presenting ? "window.keys" : "window.how_to_explore"), assign(&View::help, false),
                          context.say("labels.close"));
  if (!presenting) canvas.paragraph("help/text", area.take_left(area.w * 0.56F, 36), context.say("common.help"), {14});
  for (std::size_t at = 0; at < keys.size(); ++at) {
    const Command& command = keys[at];
    const std::size_t column = at / rows;
    Rect row = area.column(column, presenting ? 2 : 1, 8).row(at % rows, rows);
    const std::string id = "help/" + command.keys[0];
    const Rect cap = row.take_left(presenting ? 44 : 64, 12).inset(0, 1.5F);
    canvas.box(id + "/cap", cap, {theme.backdrop, theme.border, 5});
    canvas.label(id, cap, context.say_or("keys.name." + command.keys[0], command.keys[0]),
                 bold(kSmallText, Align::centre));
    canvas.label(id + "/does", row, context.say("keys." + command.name), {14});
  }
}

}  // namespace llmx
