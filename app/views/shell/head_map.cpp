
#include "app/views/parts/heads.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

/// Gives the group that is shown, if any.
const DecidingHeads* draw_group(Canvas& canvas, const Context& context, Rect& area) {
  const Results& results = context.results;
  if (!context.config().predicts()) {
    draw_panel_title(canvas, "group", area, context.say("window.all_heads"), context.say("window.click_one_choose"));
    return nullptr;
  }
  const DecidingGroup* group = results[kDecidingGroup] && results[kDecidingGroup]->input == context.scene.inputs.input
                                   ? results[kDecidingGroup].get()
                                   : nullptr;
  if (group == nullptr || !group->found) {
    const char* status = results[kDecidingGroup].pending ? "common.group.searching"
                                                         : (group ? "common.group.none" : "common.group.offer");
    const std::string error = results[kDecidingGroup].error;
    draw_panel_title(canvas, "group", area, context.say("window.heads_that_decide"),
                     error.empty() ? context.say(status) : literal(error));
    if (group == nullptr && !results[kDecidingGroup].pending) {
      draw_button(canvas, "group/find", area.take_top(26, 8),
                  button_for(context, "window.find_them_text", [](AppState& state) {
                    state.scene.group_input = state.scene.inputs.input;
                  }).styled(Button::Look::chosen));
    }
    return nullptr;
  }
  const DecidingHeads& found = *group->found;
  std::vector<std::string> names = mapped(found.heads, &HeadId::name);
  draw_panel_title(canvas, "group", area, context.say("window.heads_that_decide"),
                   context.say("common.group.found", {{"heads", joined(names, ", ")}}));
  Rect row = area.take_top(22, 8);
  canvas.label("group/value", row.take_right(32, 4),
               fmt::format("{:.2f}", context.scene.inputs.interventions.gain(found.heads.front())),
               bold(kNoteText, Align::right));
  draw_gain_slider(canvas, "group/gain", row, found.heads, context.state);
  return &found;
}

}  // namespace

void draw_head_map(Canvas& canvas, const Context& context, Rect area) {
  const Theme& theme = canvas.theme;
  const Config& config = context.config();
  const DecidingHeads* group = draw_group(canvas, context, area);
  if (area.h < 76) return;

  const TextStyle note{kSmallText, theme.muted, Align::centre};
  const Rect axis = area.take_left(16);
  const Rect legend = area.take_bottom(15, 2);
  const TextStyle upwards{.color = theme.muted, .align = Align::centre, .vertical = true};
  if (config.has_encoder()) {
    const float border = area.row(config.encoder_layers, config.depth()).y;
    canvas.text("map/encoder", {axis.x + 5, (area.y + border) / 2}, context.say("window.enc"), upwards);
    canvas.text("map/decoder", {axis.x + 5, (border + area.bottom()) / 2}, context.say("window.dec_cross"), upwards);
    canvas.box("map/border", {axis.x, border - 0.5F, axis.w - 3, 1}, {theme.muted});
  } else {
    canvas.text("map/layers", {axis.x + 5, area.mid_y()}, context.say("window.layer"), upwards);
    canvas.text("map/first-layer", {axis.x + 5, area.y + 5}, "0", note);
    canvas.text("map/last-layer", {axis.x + 5, area.bottom() - 5}, std::to_string(config.depth() - 1), note);
  }

  canvas.text("map/heads", legend.centre(), context.say("window.head_pale_quiet"), note);
  canvas.label("map/first-head", legend, "0", {kSmallText, theme.muted});
  canvas.label("map/last-head", legend, std::to_string(config.heads - 1), {kSmallText, theme.muted, Align::right});
  const auto gap_for = [](float pitch) { return pitch > 7 ? 2.0F : (pitch > 3.5F ? 1.0F : 0.0F); };
  const float gap = gap_for(std::min(area.w / config.heads, area.h / config.depth()));
  for (int layer = 0; layer < config.depth(); ++layer) {
    for (int index = 0; index < config.heads; ++index) {
      const HeadId head = config.head(layer, index);
      const float gain = context.scene.inputs.interventions.gain(head);
      const Rect cell = area.row(layer, config.depth(), gap).column(index, config.heads, gap);
      const bool marked = group != nullptr && contains(group->heads, head);
      const std::string id = "map/" + head.name();
      canvas.box(
          id, cell,
          {theme.wash(theme.head(index), 0.04F + 0.42F * std::abs(gain)), marked ? theme.ink : Color(), 0, 1.5F});
      add_click(canvas, id, cell.inset(-gap / 2), Action(actions::select, head),
                context.say("window.head_gain", {{"name", head.name()}, {"gain", number(gain)}}))
          .highlight = 0;
    }
  }
  canvas.box("map/shown", area.row(context.run().layer, config.depth(), gap).inset(-2, -1),
             {{}, theme.accent, 2, 1.5F});
}

}  // namespace llmx
