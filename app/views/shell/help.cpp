#include "app/commands/commands.hpp"
#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

std::string key_name(const Context& context, const Command& command) {
  return context.say_or("keys.name." + command.keys[0], command.keys[0]);
}

}  // namespace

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
  // A narrow screen has its keys under the words.
  if (canvas.is_narrow || !presenting) {
    const Rect words = canvas.is_narrow ? area : area.take_left(area.w * 0.56F, 36);
    draw_scrolled(canvas, "help/words", words, scroll_of(context.state.window, &WindowState::help_scroll),
                  [&](Canvas& page, Rect room) {
                    const float top = room.y;
                    const TextStyle style{page.prose_size(kBodyText)};
                    page.take_paragraph("help/text", room, kGap, context.say("common.help"), style);
                    if (context.words().language != kLanguages.front())
                      page.take_paragraph("help/translated", room, 0, context.say("window.model_translated"), style);
                    for (const Command& command : page.is_narrow ? keys : std::vector<Command>())
                      page.take_paragraph(
                          "help/" + command.keys[0], room, 4,
                          fmt::format("*{}*  {}", key_name(context, command), context.say("keys." + command.name)),
                          style);
                    return room.y - top;
                  });
  }
  if (canvas.is_narrow) return;
  for (std::size_t at = 0; at < keys.size(); ++at) {
    const Command& command = keys[at];
    const std::size_t column = at / rows;
    Rect row = area.column(column, presenting ? 2 : 1, 8).row(at % rows, rows);
    const std::string id = "help/" + command.keys[0];
    const Rect cap = row.take_left(presenting ? 44 : 64, 12).inset(0, 1.5F);
    canvas.box(id + "/cap", cap, {theme.backdrop, theme.border, kCorner});
    canvas.label(id, cap, key_name(context, command), bold(kSmallText, Align::centre));
    canvas.label(id + "/does", row, context.say("keys." + command.name), {kBodyText});
  }
}

}  // namespace llmx
